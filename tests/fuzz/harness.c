#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct error fuzz_error;

void fuzz_abort(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: expected %s ('%s')\n", file, line, condition, fuzz_error.message);
    abort();
}

bool accepted(sartre_status status)
{
    REQUIRE(status == SARTRE_OK || fuzz_error.message[0]);
    fuzz_error.message[0] = 0;
    return status == SARTRE_OK;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    unlink(path); /* ext4 would flush a file that is truncated, which is slow */
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void seed_file(const char *path)
{
    static int count;
    char name[32];
    snprintf(name, sizeof name, "corpus/seed-%d", count++);
    REQUIRE(rename(path, name) == 0);
}

void seed_text(const char *text)
{
    write_file("seed", text, strlen(text));
    seed_file("seed");
}

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    fuzz_prepare();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_one(bytes, size);
    return 0;
}

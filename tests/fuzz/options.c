/* The options' values: from an INI file, from a report, and as words on the command line. */
#include "recon/job/options.h"

#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Between them, one for each kind of value. */
static const char *const examples[] = {"auto",    "none",  "3",   "0.5", "1:9", "0:4,8:9",
                                       "1:9:0.5", "4x5x6", "4x5", "1,2", "16M", "host"};

static bool parse(char *const *words, int command)
{
    struct options options;
    const bool parsed = accepted(options_parse(&options, "fuzz", command, words, ERROR));
    options_free(&options);
    return parsed;
}

void fuzz_prepare(void)
{
    seed_text("[scan]\r\ninput = \"a b.tif\" ; views\r\nBeam: cone\r\n--force = yes\r\n");
    seed_text("force = yes\n\fan indent of any white space continues no line\n");
    seed_text("{\"settings\": {\"input\": [\"a.tif\", \"b.tif\"], \"sod\": \"70\"}}");
    FOR_OPTIONS (option)
        for (int i = 0; option->name && option->value && i < COUNT(examples); i++) {
            char word[128];
            snprintf(word, sizeof word, "--%s=%s", option->name, examples[i]);
            if (parse((char *[]){word, NULL}, option->commands))
                seed_text(word);
        }
}

/* One word a line. */
static void parse_as_words(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size), *rest = text, *words[16] = {0};
    REQUIRE(text);
    for (int i = 0; rest && i < COUNT(words) - 1; i++)
        words[i] = strsep(&rest, "\n");
    if (!memmem(bytes, size, "config", 6)) /* which could name any file on this machine */
        parse(words, ~0);
    free(text);
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    char *path = size > 0 && bytes[0] == '{' ? "job.json" : "job.ini";
    write_file(path, bytes, size);
    parse((char *[]){"--config", path, "--white", "auto", NULL}, FOR_RECONSTRUCT);
    parse_as_words(bytes, size);
}

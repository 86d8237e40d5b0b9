/* A folder's pages are replaced by a process that is killed before each of its system calls in
 * turn, also on disks that lack some of those calls. */
#include "data/io/output/output.h"
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <errno.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum disk { DISK_LOCAL, DISK_NFS, DISK_WITHOUT_LINKS, DISK_COUNT };
enum { OLD = 1, NEW = 2, OLD_PAGES = 3 };

/* Makes a call fail in this process, unless its fifth argument is below `least`. */
static void forbid(unsigned call, unsigned least, unsigned cause)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[4])),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, least, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | cause),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(steps), steps}) != 0)
        _exit(3);
}

static void become(enum disk disk)
{
    if (disk != DISK_LOCAL)
        forbid(SYS_renameat2, 1, EINVAL); /* with any flag */
    if (disk != DISK_WITHOUT_LINKS)
        return;
    forbid(SYS_linkat, 0, EPERM);
#ifdef SYS_link
    forbid(SYS_link, 0, EPERM);
#endif
}

static void draft(struct output *output, const char *path, bool replaces, int pages, float value)
{
    float values[] = {value, value, value, value};
    struct file_set written = {0};
    output_name(output, path, "slice_", replaces);
    OK(output_claim(output, &(struct file_set){0}, &written, ERROR));
    file_set_free(&written);
    const struct page_writer writer = output_writer(output, (struct metadata){0});
    OK(writer_take(&writer, &(struct image){1, 1, pages, values}, ERROR));
}

/* An allocator makes such calls when it likes, a sanitizer's above all, so they are not counted. */
static bool is_in_memory_call(pid_t child)
{
    char path[64], line[256] = "";
    snprintf(path, sizeof path, "/proc/%d/syscall", child);
    FILE *file = fopen(path, "r");
    const long call = file && fgets(line, sizeof line, file) ? strtol(line, NULL, 10) : -1;
    ck_assert(!file || fclose(file) == 0);
    return call == SYS_mmap || call == SYS_munmap || call == SYS_brk || call == SYS_madvise;
}

/* Returns whether the kill came before the end. */
static bool commit_until(struct output *output, enum disk disk, int calls)
{
    const pid_t child = fork();
    if (child == 0) {
        become(disk);
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        raise(SIGSTOP);
        _exit((int)output_commit(output, ERROR));
    }
    int ended;
    waitpid(child, &ended, 0);
    for (int stop = 0; stop < 2 * calls && WIFSTOPPED(ended); stop++) { /* on entry and on exit */
        ck_assert_int_eq(ptrace(PTRACE_SYSCALL, child, NULL, NULL), 0);
        waitpid(child, &ended, 0);
        stop -= is_in_memory_call(child);
    }
    if (WIFEXITED(ended)) {
        ck_assert_int_eq(WEXITSTATUS(ended), 0);
        return false;
    }
    kill(child, SIGKILL);
    waitpid(child, &ended, 0);
    ck_assert(WIFSIGNALED(ended) && WTERMSIG(ended) == SIGKILL);
    return true;
}

static bool holds_image(const char *pattern, int pages, float value)
{
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    bool right = (int)files.gl_pathc == pages;
    for (int i = 0; i < pages && right; i++) {
        struct image page = load_tiff(files.gl_pathv[i]);
        right = page.values[0] == value;
        image_free(&page);
    }
    globfree(&files);
    return right;
}

static bool holds_text(const char *path, const char *wanted)
{
    char text[32] = "";
    FILE *file = fopen(path, "r");
    const bool right = file && fgets(text, sizeof text, file) && strcmp(text, wanted) == 0;
    if (file)
        fclose(file);
    return right;
}

static void expect_other_files(void)
{
    ck_assert(holds_text("f/notes.txt", "notes") && holds_text("f/.hidden", "hidden") &&
              holds_text("f/sub/deep.txt", "deep") && holds_text("f/link", "notes"));
}

static void replace_whole(int pages, float value)
{
    struct output output;
    draft(&output, "f/", true, pages, value);
    OK(output_commit(&output, ERROR));
    output_discard(&output);
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status.st_ino;
}

START_TEST(a_kill_at_any_call_leaves_the_old_image_or_the_new)
{
    const enum disk disk = (enum disk)(_i / 2);
    const int pages = _i % 2 ? OLD_PAGES + 1 : OLD_PAGES - 1;
    shell(0, "mkdir -p f/sub && cd f && printf notes >notes.txt && printf hidden >.hidden && "
             "printf deep >sub/deep.txt && ln -s notes.txt link");
    const ino_t folder = inode_of("f"), subfolder = inode_of("f/sub");
    replace_whole(OLD_PAGES, OLD);
    int olds = 0, news = 0, nameless = 0, flagged = 0;
    for (int calls = 0, killed = true; killed; calls++) {
        struct output output;
        draft(&output, "f/", true, pages, NEW);
        killed = commit_until(&output, disk, calls);
        const bool is_there = access("f", F_OK) == 0;
        if (!is_there)
            nameless++;
        else if (access("f/slice_999999999.tif", F_OK) == 0)
            flagged++;
        else if (holds_image("f/*.tif", OLD_PAGES, OLD))
            olds++;
        else if (holds_image("f/*.tif", pages, NEW))
            news += killed;
        else
            ck_abort_msg("a kill after %d calls left a mixture", calls);
        ck_assert(killed || holds_image("f/*.tif", pages, NEW));
        if (is_there) {
            expect_other_files();
            write_text("f/later.txt", "later");
            shell(0, "rm -rf f/.sartre-*"); /* as the manual allows */
        }

        /* The next run makes it the same folder again, and keeps what was put there meanwhile. */
        replace_whole(OLD_PAGES, OLD);
        ck_assert(holds_image("f/*.tif", OLD_PAGES, OLD));
        expect_other_files();
        ck_assert(!is_there || (holds_text("f/later.txt", "later") && unlink("f/later.txt") == 0));
        ck_assert(inode_of("f") == folder && inode_of("f/sub") == subfolder);
        ck_assert_int_eq(count_entries("."), 1);
        shell(0, "rm -rf f/.sartre-*");
        ck_assert_int_eq(count_entries("f"), OLD_PAGES + 4);
    }
    ck_assert(olds > 10 && news > 5);
    ck_assert_int_eq(nameless, disk == DISK_NFS ? 2 : 0);
    ck_assert_int_eq(flagged > 0, disk == DISK_WITHOUT_LINKS);
}
END_TEST

START_TEST(no_disk_lets_a_file_that_appeared_be_replaced)
{
    struct output file, folder;
    draft(&file, "v.tif", false, 1, NEW);
    draft(&folder, "f/", false, 2, NEW);
    write_text("v.tif", "other");
    write_text("v.new.tif", "another");
    write_text("f/slice_0007.tif", "other");
    ck_assert(!commit_until(&file, (enum disk)_i, 10000));
    ck_assert(!commit_until(&folder, (enum disk)_i, 10000));
    output_discard(&file);
    ck_assert(holds_text("v.tif", "other") && holds_text("v.new.tif", "another") &&
              holds_text("f/slice_0007.tif", "other"));
    ck_assert(holds_image("v.new2.tif", 1, NEW) && holds_image("f/new/*", 2, NEW));
    ck_assert(count_entries(".") == 4 && count_entries("f") == 2);
    shell(0, "test $(stat -c %%a f/new) = $(stat -c %%a f)");
}
END_TEST

/* A format whose image is a folder, as OME-Zarr's is: a subfolder with an empty file for each page,
 * named after its value, and a mark that `finish` leaves. */
static bool is_tree(const char *path)
{
    return access(path_join(path, "done").text, F_OK) == 0;
}

static sartre_status create_tree(const struct volume_file *file, struct error *error)
{
    return mkdir(file->path, 0777) == 0 && mkdir(path_join(file->path, "0").text, 0777) == 0
               ? SARTRE_OK
               : cannot_write(file->name, error);
}

static sartre_status write_tree(const struct volume_file *file, int first,
                                const struct image *pages, struct error *error)
{
    (void)error;
    char name[32];
    snprintf(name, sizeof name, "0/%d-%g", first, pages->values[0]);
    write_text(path_join(file->path, name).text, "");
    return SARTRE_OK;
}

static sartre_status finish_tree(const struct volume_file *file, struct error *error)
{
    (void)error;
    write_text(path_join(file->path, "done").text, "");
    return SARTRE_OK;
}

static sartre_status claim_tree(struct output *output, const char *path, bool replaces)
{
    static const struct format tree = {.is_tree = true,
                                       .recognises = is_tree,
                                       .create = create_tree,
                                       .write_pages = write_tree,
                                       .finish = finish_tree};
    struct file_set written = {0};
    *output = (struct output){path, .is_image = true, .format = &tree, .replaces = replaces};
    const sartre_status status = output_claim(output, &(struct file_set){0}, &written, ERROR);
    file_set_free(&written);
    return status;
}

/* A host writes the first page, and a guest the second. */
static void draft_tree(struct output *host, bool replaces, float value)
{
    OK(claim_tree(host, "v.tree", replaces));
    struct output guest = {"v.tree", .format = host->format, .is_guest = true};
    for (int page = 0; page < 2; page++) {
        const struct page_writer writer = output_writer(page ? &guest : host, (struct metadata){0});
        OK(writer.begin(writer.context, (struct image){1, 1, 2, NULL}, (struct statistics){0, 2, 2},
                        ERROR));
        memcpy(guest.draft, host->draft, sizeof guest.draft);
        OK(writer.put(writer.context, page, &(struct image){1, 1, 1, &value}, ERROR));
    }
}

START_TEST(a_format_of_folders_is_drafted_replaced_and_diverted_as_a_file_is)
{
    struct output first, late, second;
    draft_tree(&first, false, OLD);
    draft_tree(&late, false, NEW);
    ck_assert(access("v.tree", F_OK) != 0);
    ck_assert(!commit_until(&first, (enum disk)_i, 10000));
    ck_assert(!commit_until(&late, (enum disk)_i, 10000));
    shell(0, "test -f v.tree/0/1-1 -a -f v.new.tree/0/1-2");
    REFUSED(claim_tree(&second, "v.tree", false), "add --force");
    REFUSED(claim_tree(&second, "v.tree/0", true), "did not write");
    draft_tree(&second, true, NEW);
    ck_assert(!commit_until(&second, (enum disk)_i, 10000));
    output_discard(&first);
    output_discard(&late);
    output_discard(&second);
    shell(0, "test -f v.tree/done -a -f v.tree/0/0-2 -a -f v.tree/0/1-2");
    ck_assert(count_entries("v.tree/0") == 2 && count_entries(".") == 2);
}
END_TEST

Suite *handover_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "handover");
    tcase_add_loop_test(tests, a_kill_at_any_call_leaves_the_old_image_or_the_new, 0,
                        2 * DISK_COUNT);
    tcase_add_loop_test(tests, no_disk_lets_a_file_that_appeared_be_replaced, 0, DISK_COUNT);
    tcase_add_loop_test(tests, a_format_of_folders_is_drafted_replaced_and_diverted_as_a_file_is, 0,
                        DISK_COUNT);
    return suite;
}

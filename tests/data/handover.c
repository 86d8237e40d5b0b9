/* A folder's pages are replaced by a process that is killed before each of its system calls in
 * turn, also on disks that lack some of those calls. */
#include "data/io/output.h"
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <errno.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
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
    const struct page_writer writer = output_writer(output, (struct tiff_scale){0});
    OK(writer_take(&writer, &(struct image){1, 1, pages, values}, ERROR));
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

Suite *handover_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "handover");
    tcase_add_loop_test(tests, a_kill_at_any_call_leaves_the_old_image_or_the_new, 0,
                        2 * DISK_COUNT);
    tcase_add_loop_test(tests, no_disk_lets_a_file_that_appeared_be_replaced, 0, DISK_COUNT);
    return suite;
}

#include "data/io/files/paths.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DIGITS[] = "0123456789";

sartre_status paths_add(struct paths *paths, struct error *error, const char *format, ...)
{
    /* The list's capacity doubles whenever the count reaches a power of two. */
    const size_t count = (size_t)paths->count;
    char **list =
        count & (count - 1) ? paths->list : realloc(paths->list, (2 * count + 1) * sizeof *list);
    int length = -1;
    if (list) {
        paths->list = list;
        va_list arguments;
        va_start(arguments, format);
        length = vasprintf(&list[paths->count], format, arguments);
        va_end(arguments);
    }
    if (length < 0)
        return FAIL(error, "out of host memory for a file name");
    paths->count++;
    return SARTRE_OK;
}

void paths_free(struct paths *paths)
{
    for (int i = 0; i < paths->count; i++)
        free(paths->list[i]);
    free(paths->list);
    *paths = (struct paths){0};
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool has_suffix(const char *path, const char *const *suffixes)
{
    for (const char *suffix = strrchr(path, '.'); suffix && *suffixes; suffixes++)
        if (strcasecmp(suffix, *suffixes) == 0)
            return true;
    return false;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct long_path path_join(const char *folder, const char *name)
{
    struct long_path path;
    const bool has_slash = folder[0] && !base_name(folder)[0];
    snprintf(path.text, sizeof path.text, "%.*s%s%.*s", PATH_MAX, folder, has_slash ? "" : "/",
             PATH_MAX - 2, name);
    return path;
}

struct long_path folder_of(const char *path)
{
    struct long_path folder = {"."};
    const int length = (int)(base_name(path) - path);
    if (length > 0)
        snprintf(folder.text, sizeof folder.text, "%.*s", length > 1 ? length - 1 : 1, path);
    return folder;
}

struct long_path path_from_home(const char *path)
{
    struct long_path whole;
    const int user = (int)strcspn(path, "/");
    snprintf(whole.text, sizeof whole.text, "%.*s", user, path);
    glob_t home = {0};
    const bool found = path[0] == '~' && access(whole.text, F_OK) != 0 &&
                       !strpbrk(whole.text, "*?[") &&
                       glob(whole.text, GLOB_TILDE_CHECK, NULL, &home) == 0;
    snprintf(whole.text, sizeof whole.text, "%s%s", found ? home.gl_pathv[0] : "",
             found ? path + user : path);
    globfree(&home);
    return whole;
}

struct long_path path_placed(const char *path)
{
    struct long_path bare, placed = {""};
    snprintf(bare.text, sizeof bare.text, "%s", path);
    for (size_t end = strlen(bare.text); end > 1 && bare.text[end - 1] == '/'; end--)
        bare.text[end - 1] = 0;
    const char *name = base_name(bare.text);
    const bool names_nothing_new = !name[0] || strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
    if (!realpath(names_nothing_new ? bare.text : folder_of(bare.text).text, placed.text))
        return (struct long_path){""};
    return names_nothing_new ? placed : path_join(placed.text, name);
}

struct long_path path_followed(const char *path)
{
    enum { MOST_LINKS = 40 }; /* as in Linux */
    struct long_path placed = path_placed(path);
    for (int i = 0; i < MOST_LINKS; i++) {
        char target[PATH_MAX] = "";
        if (readlink(placed.text, target, sizeof target - 1) <= 0)
            break;
        placed = path_placed(
            target[0] == '/' ? target : path_join(folder_of(placed.text).text, target).text);
    }
    return placed;
}

void name_list_add(struct name_list *list, const char *name)
{
    enum { MOST_NAMED = 8 };
    const size_t used = strlen(list->text);
    if (++list->count <= MOST_NAMED + 1)
        snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? ", " : "",
                 list->count <= MOST_NAMED ? name : "and more");
}

sartre_status cannot_write(const char *path, struct error *error)
{
    return FAIL(error, "%s: cannot be written (%s); check its folder and the free space", path,
                strerror(errno));
}

/* Runs of digits compare by value, whatever their leading zeros. strverscmp would not do: it
 * takes p_010 for a fraction, and puts it before p_9. */
int paths_compare(const char *left, const char *right)
{
    const char *a = left, *b = right;
    while (*a && *b) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a += strspn(a, "0"), b += strspn(b, "0");
            const size_t length = strspn(a, DIGITS), other = strspn(b, DIGITS);
            const int order = length == other ? strncmp(a, b, length) : length < other ? -1 : 1;
            if (order != 0)
                return order;
            a += length, b += length;
        } else if (tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
            a++, b++;
        } else {
            break;
        }
    }
    const int order = tolower((unsigned char)*a) - tolower((unsigned char)*b);
    return order ? order : strcmp(left, right);
}

static int in_numeric_order(const void *left, const void *right)
{
    return paths_compare(*(char *const *)left, *(char *const *)right);
}

void paths_sort_from(struct paths *paths, int first)
{
    if (paths->count > first)
        qsort(paths->list + first, (size_t)(paths->count - first), sizeof *paths->list,
              in_numeric_order);
}

sartre_status paths_list_folder(struct paths *paths, const char *folder, struct error *error)
{
    DIR *directory = opendir(folder);
    if (!directory)
        return REFUSE(error, "%s: %s; check the folder", folder, strerror(errno));
    const int first = paths->count;
    sartre_status status = SARTRE_OK;
    for (const struct dirent *entry; status == SARTRE_OK && (entry = readdir(directory));)
        if (entry->d_name[0] != '.')
            status = paths_add(paths, error, "%s", path_join(folder, entry->d_name).text);
    closedir(directory);
    paths_sort_from(paths, first);
    return status;
}

/* The command reference, as a man page and in Markdown. */
#include "recon/manual/manual.h"

#include <stdio.h>
#include <string.h>

/* In these forms @ stands for the next text, ^ for the next with no escapes, and ~ skips one. */
struct markup {
    const char *opening; /* takes the program's summary and its exit statuses */
    const char *command; /* name, name, usage, description, what the examples need, examples */
    const char *options; /* nothing */
    const char *group;   /* its heading */
    const char *option;  /* name and value, help, commands */
    const char *closing; /* nothing */
    const char *(*escape)(char character); /* NULL where it stands for itself */
};

static const char *escape_roff(char character)
{
    return character == '-'    ? "\\-"
           : character == '\\' ? "\\e"
           : character == '\'' ? "\\(aq"
                               : NULL;
}

static const struct markup man_page = {
    .opening = ".nr HY 0\n.TH SARTRE 1 \"\" \"Sartre " SARTRE_VERSION "\"\n.ad l\n"
               ".SH NAME\nsartre \\- CT reconstruction by ART, SART and FBP\n"
               ".SH SYNOPSIS\n.B sartre\n.I COMMAND\n[options]\n.br\n.B sartre \\-\\-version\n"
               ".SH DESCRIPTION\n@\n.PP\n@\n.SH COMMANDS\n",
    .command = ".SS @\n\\fBsartre @\\fR@\n.PP\n@\n.PP\n.EX\n~@\n.EE\n",
    .options = ".SH OPTIONS\nThe commands that take an option follow it in brackets.\n",
    .group = ".SS @\n",
    .option = ".TP\n.B \\-\\-@\n@\n.br\n[@]\n",
    .closing = ".SH SEE ALSO\nThe manual is in\n.I share/doc/sartre\nunder the same prefix.\n",
    .escape = escape_roff,
};

static const char *escape_markdown(char character)
{
    return character == '|' ? "\\|" : NULL;
}

static const struct markup markdown = {
    .opening = "<!-- `make docs` writes this page from the tables of commands and options. -->\n"
               "# Commands\n\n@\n\n@\n",
    .command = "\n## @\n\n`sartre @@`\n\n@\n\n```sh@\n^\n```\n",
    .options = "\n## Options\n\nA value may also follow an `=`. [Settings](settings.md) shows how "
               "to keep options in a file.\n",
    .group = "\n### @\n\n| option | meaning | commands |\n|---|---|---|\n",
    .option = "| `--@` | @ | @ |\n",
    .closing = "",
    .escape = escape_markdown,
};

static void fill(const struct markup *markup, const char *form, const char *const *texts)
{
    for (; *form; form++) {
        if (!strchr("@^~", *form)) {
            putchar(*form);
            continue;
        }
        for (const char *text = *texts++; *text && *form != '~'; text++) {
            const char *escaped = *form == '@' ? markup->escape(*text) : NULL;
            fputs(escaped ? escaped : (char[]){*text, 0}, stdout);
        }
    }
}

struct phrase {
    char text[160];
};

static struct phrase spaced(const char *first, const char *second)
{
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s%s%s", first, second && *second ? " " : "",
             second ? second : "");
    return phrase;
}

static struct phrase commands_with(const struct option *option)
{
    struct phrase names = {""};
    for (const struct command *const *command = commands; *command; command++) {
        const size_t length = strlen(names.text);
        if (option->commands & (*command)->flag)
            snprintf(names.text + length, sizeof names.text - length, "%s%s", length ? ", " : "",
                     (*command)->name);
    }
    return names;
}

#define FILL(markup, part, ...) fill(markup, (markup)->part, (const char *[]){__VA_ARGS__})

static void print_reference(const struct markup *markup)
{
    FILL(markup, opening, PROGRAM_SUMMARY, EXIT_STATUSES);
    for (const struct command *const *next = commands; *next; next++) {
        const struct command *command = *next;
        FILL(markup, command, command->name, command->name, spaced("", command->usage).text,
             command->description, command->max_inputs > 0 ? " needs-data" : "", command->examples);
    }
    fputs(markup->options, stdout);
    for (const struct option *option = option_table; option->help; option++)
        if (option->name)
            FILL(markup, option, spaced(option->name, option->value).text, option->help,
                 commands_with(option).text);
        else
            FILL(markup, group, option->help);
    fputs(markup->closing, stdout);
}

void print_man_page(void)
{
    print_reference(&man_page);
}

void print_markdown(void)
{
    print_reference(&markdown);
}

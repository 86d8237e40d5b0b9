#include "recon/cli/manual/manual.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static const struct {
        const char *file;
        void (*print)(void);
    } products[] = {{"sartre.1", print_man_page},
                    {"commands.md", print_markdown},
                    {"sartre.bash", print_completion}};
    for (int i = 0; argc == 2 && i < COUNT(products); i++)
        if (strcmp(argv[1], products[i].file) == 0) {
            products[i].print();
            return fclose(stdout) != 0;
        }
    fputs("usage: manual sartre.1|commands.md|sartre.bash\n", stderr);
    return 2;
}

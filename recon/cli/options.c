#include "recon/cli/options.h"

#include "data/prep/extent.h"
#include "recon/cli/values.h"

#include <string.h>

#define FIELD(member) offsetof(struct options, member)
#define HEADING(text)                                                                              \
    {                                                                                              \
        NULL, NULL, 0, NULL, 0, text                                                               \
    }

enum {
    FOR_SIMULATION = FOR_PHANTOM | FOR_PROJECT,
    FOR_GEOMETRY = FOR_RECONSTRUCT | FOR_SIMULATION,
    FOR_HARDWARE = FOR_RECONSTRUCT | FOR_PROJECT,
    FOR_ALL = FOR_GEOMETRY | FOR_DEVICES,
};

// clang-format off
const struct option option_table[] = {
    HEADING("Input"),
    {"layout", "projections|sinograms", FOR_RECONSTRUCT, parse_stated, FIELD(source.layout),
     "what a page is; by default told from the number of angles or the flats"},
    {"flats", "INPUT", FOR_RECONSTRUCT, NULL, FIELD(source.flats),
     "images of the open beam, which are averaged; may be repeated"},
    {"darks", "INPUT", FOR_RECONSTRUCT, NULL, FIELD(source.darks),
     "images with the beam off, which are averaged; may be repeated"},
    {"white", "N", FOR_RECONSTRUCT, parse_positive, FIELD(source.white),
     "the open beam's counts, where there are no flats"},
    {"values", "attenuation|transmission|counts", FOR_RECONSTRUCT, parse_stated,
     FIELD(source.values), "counts with --flats or --white, otherwise attenuation"},
    {"rows", "A:B", FOR_RECONSTRUCT, parse_rows, FIELD(source.rows),
     "use only these detector rows, from 0, B excluded"},

    HEADING("Geometry (mm and degrees)"),
    {"beam", "parallel|fan|cone", FOR_GEOMETRY, parse_choice, FIELD(setup.beam),
     "parallel by default; in a fan, each detector row is its own slice"},
    {"sod", "MM", FOR_GEOMETRY, parse_positive, FIELD(setup.orbit.sod),
     "distance from the source to the axis"},
    {"sdd", "MM", FOR_GEOMETRY, parse_positive, FIELD(setup.orbit.sdd),
     "distance from the source to the detector"},
    {"pixel", "MM", FOR_GEOMETRY, parse_positive, FIELD(setup.orbit.pixel),
     "the detector's pitch; 1 by default"},
    {"angles", "FILE", FOR_GEOMETRY, parse_path, FIELD(setup.angles),
     "text with one angle for each view"},
    {"range", "A:B", FOR_GEOMETRY, parse_range, FIELD(setup.range),
     "even angles, B excluded; 0:180 for parallel and otherwise 0:360 by default"},
    {"angle-unit", "deg|rad", FOR_GEOMETRY, parse_stated, FIELD(setup.unit),
     "of --angles and --range; degrees by default"},
    {"center", "COLUMN", FOR_GEOMETRY, parse_number, FIELD(setup.orbit.center),
     "where the axis projects, from 0; the middle by default"},
    {"center-row", "ROW", FOR_GEOMETRY, parse_number, FIELD(setup.orbit.center_row),
     "where a cone's central plane hits, from 0; the middle by default"},
    {"vectors", "FILE", FOR_GEOMETRY, parse_path, FIELD(setup.vectors),
     "12 numbers a view, as ASTRA's cone_vec or parallel3d_vec"},
    {"views", "N", FOR_SIMULATION, parse_count, FIELD(setup.view_count),
     "views in --range; by default 1.5 for each detector column"},
    {"views", "N", FOR_RECONSTRUCT, parse_count, FIELD(setup.view_count),
     "views in --range; by default as many as the input has"},
    {"detector", "COLUMNSxROWS", FOR_SIMULATION, parse_detector, FIELD(detector),
     "by default the grid's width and its number of slices"},

    HEADING("Grid"),
    {"size", "N|NXxNYxNZ", FOR_RECONSTRUCT, parse_grid_size, FIELD(size),
     "in voxels; columns x columns x rows by default"},
    {"size", "N|NXxNYxNZ", FOR_PHANTOM, parse_grid_size, FIELD(size),
     "in voxels; by default to match --detector, or else 128"},
    {"voxel", "MM", FOR_GEOMETRY, parse_positive, FIELD(voxel),
     "pixel x SOD / SDD by default"},
    {"extend", "auto|none|VOXELS", FOR_RECONSTRUCT, parse_extend, FIELD(extend),
     "a margin that is solved and cropped; auto makes it hold the object"},

    HEADING("Algorithm"),
    {"algorithm", "os-sart|sart|sirt", FOR_RECONSTRUCT, parse_choice, FIELD(method.algorithm),
     "os-sart by default"},
    {"iterations", "N", FOR_RECONSTRUCT, parse_count, FIELD(method.iterations),
     "passes over all views; by default 10, for sart 5, for sirt 100"},
    {"subsets", "N", FOR_RECONSTRUCT, parse_count, FIELD(method.subsets),
     "for os-sart; by default 20, and more on grids wider than 280"},
    {"relax", "FACTOR", FOR_RECONSTRUCT, parse_relax, FIELD(method.relax),
     "the size of each correction; by default 1, for sart 0.3, for sirt 1.5"},
    {"min", "VALUE|none", FOR_RECONSTRUCT, parse_low, FIELD(method.low),
     "the least a voxel may be, in 1/mm; 0 by default"},
    {"max", "VALUE|none", FOR_RECONSTRUCT, parse_high, FIELD(method.high),
     "the most a voxel may be, in 1/mm; none by default"},

    HEADING("Devices"),
    {"devices", "all|0,1,...", FOR_HARDWARE, parse_devices, FIELD(devices),
     "a slab for each index, which may repeat; by default all GPUs, or else the CPU"},
    {"weights", "W,W,...", FOR_HARDWARE, parse_weights, FIELD(weights),
     "each device's part of the work; equal by default"},
    {"exchange", "auto|host", FOR_HARDWARE, parse_strategy, FIELD(strategy),
     "how boundary data moves between devices"},
    {"kernels", "auto|portable", FOR_HARDWARE, parse_choice, FIELD(kernels),
     "auto takes tuned kernels where it can; portable is float32 throughout"},

    HEADING("Output"),
    {"output", "FILE.tif|FOLDER/", FOR_GEOMETRY, parse_path, FIELD(output),
     "one float32 stack, or one file a page; also -o"},
    {"projections", "FILE.tif|FOLDER/", FOR_PHANTOM, parse_path, FIELD(projections),
     "the phantom's exact projections"},
    {"report", "FILE.json", FOR_HARDWARE, parse_path, FIELD(report),
     "what was done, and the time, memory and traffic that it took"},
    {"force", NULL, FOR_GEOMETRY, parse_switch, FIELD(force), "replace outputs that exist"},
    {"quiet", NULL, FOR_GEOMETRY, parse_switch, FIELD(quiet), "print only warnings and errors"},
    {"help", NULL, FOR_ALL, parse_switch, FIELD(help), "show this; also -h"},
    HEADING(NULL),
};
// clang-format on

static const struct option *find_option(const char *word, int command)
{
    const char *name = strcmp(word, "-o") == 0   ? "output"
                       : strcmp(word, "-h") == 0 ? "help"
                       : word[1] == '-'          ? word + 2
                                                 : "";
    const size_t length = strcspn(name, "=");
    for (const struct option *option = option_table; option->help; option++)
        if ((option->commands & command) && strlen(option->name) == length &&
            strncmp(option->name, name, length) == 0)
            return option;
    return NULL;
}

static sartre_status set_option(struct options *options, const struct option *option,
                                const char *text, struct error *error)
{
    void *field = (char *)options + option->field;
    if (!option->value && text)
        return REFUSE(error, "--%s takes no value", option->name);
    if (option->value && (!text || !*text || strncmp(text, "--", 2) == 0))
        return REFUSE(error, "--%s needs a value: %s", option->name, option->value);
    if (!option->parse)
        return paths_add(field, error, "%s", text);
    options->setup.beam_stated |= field == &options->setup.beam;
    const char *expected = option->parse(option, text, field);
    if (expected)
        return REFUSE(error, "--%s %s: expected %s", option->name, text, expected);
    return SARTRE_OK;
}

sartre_status options_parse(struct options *options, const char *command_name, int command,
                            char *const *arguments, struct error *error)
{
    *options = (struct options){
        .setup = scan_setup_default(), .method = method_default(), .extend = EXTEND_AUTO};
    bool only_inputs = false;
    while (*arguments) {
        const char *word = *arguments++;
        if (only_inputs || word[0] != '-' || !word[1]) {
            TRY(paths_add(&options->source.inputs, error, "%s", word));
            continue;
        }
        only_inputs = strcmp(word, "--") == 0;
        if (only_inputs)
            continue;
        const struct option *option = find_option(word, command);
        if (!option)
            return REFUSE(error, "%s is not an option of %s; see 'sartre %s --help'", word,
                          command_name, command_name);
        const char *equals = strchr(word, '=');
        const char *text = equals ? equals + 1 : option->value && *arguments ? *arguments++ : NULL;
        TRY(set_option(options, option, text, error));
    }
    return SARTRE_OK;
}

void options_free(struct options *options)
{
    paths_free(&options->source.inputs);
    paths_free(&options->source.flats);
    paths_free(&options->source.darks);
}

/* Checks, before any work, that a job's outputs harm no input, checkpoint or other output. */
#include "recon/job/outputs.h"

#include "recon/checkpoint/file.h"

#include <string.h>

struct claims {
    struct paths images;      /* the files, folders and patterns that stand for images */
    struct paths checkpoints; /* the checkpoint files that exist already */
    struct paths angle_files;
    struct file_set inputs;
    struct file_set written; /* what the checkpoint and the outputs so far will replace */
};

static sartre_status gather_inputs(struct claims *claims, const struct options *options,
                                   const struct sequence *const *sequences, struct error *error)
{
    const struct scan_source *source = &options->source;
    const struct paths *lists[] = {&source->inputs, &source->flats, &source->darks};
    for (int i = 0; i < COUNT(lists); i++)
        for (int j = 0; j < lists[i]->count; j++)
            TRY(paths_add(&claims->images, error, "%s", lists[i]->list[j]));
    const char *images[] = {options->method.start_path, options->method.ray_weights_path};
    for (int i = 0; i < COUNT(images); i++)
        if (images[i])
            TRY(paths_add(&claims->images, error, "%s", images[i]));

    if (options->setup.angles)
        TRY(angle_file_list(options->setup.angles, &claims->angle_files, error));
    TRY(file_set_add(&claims->inputs, &claims->angle_files, error));
    const char *texts[] = {options->setup.vectors, options->setup.shifts, options->phantom,
                           options->config};
    for (int i = 0; i < COUNT(texts); i++)
        if (texts[i])
            TRY(file_set_add(&claims->inputs, &(struct paths){(char **)&texts[i], 1}, error));
    TRY(file_set_add(&claims->inputs, &claims->images, error));
    for (; *sequences; sequences++)
        TRY(file_set_add(&claims->inputs, &(*sequences)->files, error));
    return SARTRE_OK;
}

/* Whether the output would take a checkpoint's name. Its pages may share their folder, though. */
static bool meets_checkpoints(const struct output *output, const char *folder)
{
    const struct long_path saved = path_followed(folder), followed = path_followed(output->path);
    const char *const places[] = {output->place.text, followed.text};
    for (int i = 0; i < COUNT(places); i++)
        if (is_checkpoint_name(base_name(places[i])) &&
            strcmp(folder_of(places[i]).text, saved.text) == 0)
            return true;
    return output_writes(output, folder);
}

sartre_status claims_make(struct output *outputs, int count, const struct options *options,
                          const struct sequence *const *sequences, struct error *error)
{
    struct claims claims = {0};
    const char *saved = options->checkpointing.folder;
    sartre_status status;
    ATTEMPT(gather_inputs(&claims, options, sequences, error));
    if (saved)
        ATTEMPT(checkpoint_list(saved, &claims.checkpoints, error));
    for (int i = 0; i < claims.checkpoints.count; i++)
        if (file_set_holds(&claims.inputs, claims.checkpoints.list[i]))
            ATTEMPT(REFUSE(error, "%s: is an input too; give --checkpoint another folder",
                           claims.checkpoints.list[i]));
    ATTEMPT(file_set_add(&claims.written, &claims.checkpoints, error));
    for (struct output *output = outputs; output < outputs + count; output++) {
        if (!output->path)
            continue;
        ATTEMPT(output_claim(output, &claims.inputs, &claims.written, error));
        ATTEMPT(rereading_check(output, &claims.images, sequences, error));
        if (saved && meets_checkpoints(output, saved))
            ATTEMPT(REFUSE(error, "%s: is a name that --checkpoint %s needs; give each its own",
                           output->path, saved));
        for (const struct output *other = outputs; other < output; other++)
            if (output_collides(output, other))
                ATTEMPT(REFUSE(error, "%s: is named for two outputs, by %s too; give each its own",
                               output->path, other->path));
    }
clean_up:
    paths_free(&claims.images);
    paths_free(&claims.angle_files);
    paths_free(&claims.checkpoints);
    file_set_free(&claims.inputs);
    file_set_free(&claims.written);
    return status;
}

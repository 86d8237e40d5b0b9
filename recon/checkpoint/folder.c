#include "recon/checkpoint/folder.h"

#include "recon/checkpoint/start.h"

sartre_status checkpoint_folder_inspect(struct checkpoint_folder *folder, int slices, int *height,
                                        struct error *error)
{
    const struct checkpointing *wanted = &folder->wanted;
    if (!wanted->folder)
        return SARTRE_OK;
    const struct span chunk = checkpoint_first_chunk(wanted->folder, 0);
    const bool in_chunks = chunk.end > 0;
    bool exists;
    TRY(checkpoint_locate(&folder->first, wanted->folder, chunk, &exists, error));
    if (!exists)
        return SARTRE_OK;
    if (!wanted->resume && !wanted->replace)
        return REFUSE(error, "%s: exists; add --resume to go on from it, or --force to replace it",
                      folder->first.path);
    /* A job in one piece replaces the one file of another such job at its first save. */
    folder->clears = !wanted->resume && (in_chunks || *height < slices);
    if (!wanted->resume)
        return SARTRE_OK;
    if (in_chunks && (chunk.end > slices || span_count(chunk) == slices))
        return REFUSE(error, "%s: is of another job, with other geometry; restore that, " OR_INIT,
                      folder->first.path);
    if (chunk.end < slices) /* the last chunk may be short, and so tells nothing */
        *height = in_chunks ? span_count(chunk) : slices;
    return SARTRE_OK;
}

sartre_status checkpoint_folder_claim(struct checkpoint_folder *folder, const struct ranks *ranks,
                                      struct error *error)
{
    if (!folder->wanted.folder)
        return SARTRE_OK;
    ranks_meet(ranks); /* all have looked */
    if (ranks->rank == 0)
        TRY(checkpoint_claim(&folder->first, folder->wanted.folder, error));
    ranks_meet(ranks);
    return SARTRE_OK;
}

static bool locate_resumed(const struct checkpointing *wanted, struct checkpoint_file *file)
{
    struct error ignored;
    bool exists = false;
    if (wanted->resume && wanted->folder)
        checkpoint_locate(file, wanted->folder, checkpoint_first_chunk(wanted->folder, 0), &exists,
                          &ignored);
    return exists;
}

bool checkpoint_is_resumed(const struct checkpointing *wanted)
{
    return locate_resumed(wanted, &(struct checkpoint_file){0});
}

json_t *checkpoint_recall_settings(const struct checkpointing *wanted)
{
    struct checkpoint_file file = {0};
    struct error ignored;
    json_t *settings =
        locate_resumed(wanted, &file) && checkpoint_open(&file, &ignored) == SARTRE_OK
            ? json_incref(json_object_get(file.header, "settings"))
            : NULL;
    checkpoint_close(&file);
    return settings;
}

void checkpoint_recall_margins(const struct checkpointing *wanted, const struct grid *grid,
                               struct margins *margins)
{
    struct checkpoint_file file = {0};
    struct checkpoint_start saved;
    struct error ignored;
    if (locate_resumed(wanted, &file) &&
        checkpoint_start_open(&saved, file.path, grid, *margins, &ignored) == SARTRE_OK)
        *margins = saved.margins;
}

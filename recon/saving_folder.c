#include "recon/saving_folder.h"

sartre_status saving_folder_inspect(struct saving_folder *folder, struct saving *settings,
                                    bool is_stack, int slices, int *height, struct error *error)
{
    if (!settings->folder)
        return SARTRE_OK;
    settings->state = folder;
    const struct span chunk = checkpoint_first_chunk(settings->folder);
    const bool in_chunks = chunk.end > 0;
    bool exists;
    TRY(checkpoint_locate(&folder->first, settings->folder, chunk, &exists, error));
    if (!exists)
        return SARTRE_OK;
    if (!settings->resume && !settings->replace)
        return REFUSE(error, "%s: exists; add --resume to go on from it, or --force to replace it",
                      folder->first.path);
    /* One piece replaces one piece by itself, at its first save. */
    folder->clears = !settings->resume && (in_chunks || *height < slices);
    if (!settings->resume)
        return SARTRE_OK;
    if (in_chunks && (!is_stack || chunk.end > slices || span_count(chunk) == slices))
        return REFUSE(
            error,
            "%s: is of another job, with other geometry; restore that, or name another folder",
            folder->first.path);
    if (chunk.end < slices) /* the last chunk may be short, and so tells nothing */
        *height = in_chunks ? span_count(chunk) : slices;
    return SARTRE_OK;
}

sartre_status saving_folder_claim(struct saving_folder *folder, const struct saving *settings,
                                  const struct ranks *ranks, struct error *error)
{
    if (!settings->folder)
        return SARTRE_OK;
    ranks_meet(ranks); /* all have looked */
    if (ranks->rank == 0)
        TRY(checkpoint_claim(&folder->first, settings->folder, error));
    ranks_meet(ranks);
    return SARTRE_OK;
}

void saving_folder_release(struct saving_folder *folder)
{
    checkpoint_release(&folder->first);
}

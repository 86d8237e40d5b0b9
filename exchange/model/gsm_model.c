#include "exchange/model/gsm_model.h"

#include <stdlib.h>

enum { MAX_SLOTS = 1 << 20, NONE = -1 };

/* A slot is on one list at a time: its channel's free ones, or the chunks of a message. */
struct slot {
    int next;
    int64_t offset, bytes;
    double taken, changed; /* when its chunk began to enter; when it was filled, or emptied */
};

struct list {
    int first, last;
};

struct channel {
    struct list free;
    int draining; /* the first free slot whose chunk may still be leaving */
    int64_t held; /* bytes of the slots in use, including those that are still draining */
};

struct stream {
    struct list chunks;
    int64_t written;
};

struct gsm_model {
    struct gsm_design design;
    int workers, slots_a_channel;
    struct slot *slots;
    struct stream *streams; /* [message] */
    struct channel channels[MAX_CHANNELS];
    double dedicated_free[MAX_WORKERS], common_free;
    int last_granted;
    struct gsm_statistics statistics;
};

const char *const arbiter_names[] = {"round-robin", "first-come"};

/* Each port is as fast as one 64-bit GDDR5 channel of 2012. */
struct gsm_design gsm_design_default(void)
{
    return (struct gsm_design){.capacity = 16 << 20,
                               .chunk = 256 << 10,
                               .channels = 4,
                               .dedicated = {32e9, 0.5e-6},
                               .common = {32e9, 1e-6},
                               .arbiter = ARBITER_ROUND_ROBIN};
}

int64_t gsm_chunk(const struct gsm_design *design)
{
    return MIN(design->chunk, design->capacity / design->channels) / 4 * 4;
}

sartre_status gsm_design_check(const struct gsm_design *design, struct error *error)
{
    if (design->channels > MAX_CHANNELS)
        return REFUSE(error, "--gsm-channels %d is over the limit of %d", design->channels,
                      MAX_CHANNELS);
    if (gsm_chunk(design) < 4)
        return REFUSE(error, "a GSM channel and a chunk must each hold a 4-byte value; raise "
                             "--gsm-capacity or --gsm-chunk");
    if (design->capacity / gsm_chunk(design) > MAX_SLOTS)
        return REFUSE(error, "the GSM would hold over %d chunks; raise --gsm-chunk", MAX_SLOTS);
    return SARTRE_OK;
}

static void push(struct gsm_model *model, struct list *list, int slot)
{
    model->slots[slot].next = NONE;
    *(list->first == NONE ? &list->first : &model->slots[list->last].next) = slot;
    list->last = slot;
}

static int pop(struct gsm_model *model, struct list *list)
{
    const int slot = list->first;
    list->first = model->slots[slot].next;
    return slot;
}

void gsm_model_reset(struct gsm_model *model)
{
    model->statistics = (struct gsm_statistics){.channel_count = model->design.channels};
    for (int i = 0; i < model->design.channels; i++) {
        model->statistics.channels[i].capacity = model->slots_a_channel * model->design.chunk;
        model->channels[i] = (struct channel){{NONE, NONE}, NONE, 0};
        for (int slot = i * model->slots_a_channel; slot < (i + 1) * model->slots_a_channel;
             slot++) {
            model->slots[slot] = (struct slot){0};
            push(model, &model->channels[i].free, slot);
        }
    }
    for (int i = 0; i < model->workers; i++)
        model->dedicated_free[i] = 0;
    model->common_free = 0;
    model->last_granted = model->workers - 1;
}

sartre_status gsm_model_create(struct gsm_model **created, const struct gsm_design *design,
                               int workers, struct error *error)
{
    TRY(gsm_design_check(design, error));
    TRY(ALLOCATE(*created, 1, error));
    struct gsm_model *model = *created;
    model->design = *design;
    model->design.chunk = gsm_chunk(design);
    model->workers = workers;
    model->slots_a_channel = (int)(design->capacity / design->channels / model->design.chunk);
    TRY(ALLOCATE(model->slots, (int64_t)model->slots_a_channel * design->channels, error));
    TRY(ALLOCATE(model->streams, (int64_t)workers * workers, error));
    gsm_model_reset(model);
    return SARTRE_OK;
}

void gsm_model_free(struct gsm_model *model)
{
    if (!model)
        return;
    free(model->slots);
    free(model->streams);
    free(model);
}

const struct gsm_statistics *gsm_model_statistics(const struct gsm_model *model)
{
    return &model->statistics;
}

double channel_occupancy(const struct gsm_statistics *statistics, int channel)
{
    const double room = (double)statistics->channels[channel].capacity * statistics->seconds;
    return room > 0 ? statistics->channels[channel].byte_seconds / room : 0;
}

/* A move that could start at this time, for this message. */
struct event {
    double time;
    int index;
};

static double time_through(struct port_figures port, int64_t bytes)
{
    return port.latency + (double)bytes / port.bandwidth;
}

static struct event next_write(const struct gsm_model *model, const struct message *messages,
                               int count)
{
    struct event next = {INFINITY, NONE};
    for (int i = 0; i < count; i++) {
        const int slot = model->channels[i % model->design.channels].free.first;
        if (model->streams[i].written == messages[i].bytes || slot == NONE)
            continue;
        const double time = fmax(fmax(messages[i].ready, model->dedicated_free[messages[i].from]),
                                 model->slots[slot].changed);
        if (time < next.time)
            next = (struct event){time, i};
    }
    return next;
}

static double request_time(const struct gsm_model *model, int index)
{
    const int slot = model->streams[index].chunks.first;
    return slot == NONE ? INFINITY : model->slots[slot].changed;
}

/* How many receivers come before this one in the round robin; 0 with a first-come arbiter. */
static int turn_of(const struct gsm_model *model, int receiver)
{
    if (model->design.arbiter == ARBITER_FIRST_COME)
        return 0;
    return (receiver - model->last_granted - 1 + model->workers) % model->workers;
}

static struct event next_read(const struct gsm_model *model, const struct message *messages,
                              int count)
{
    struct event next = {INFINITY, NONE};
    for (int i = 0; i < count; i++)
        if (request_time(model, i) < next.time)
            next = (struct event){request_time(model, i), i};
    next.time = fmax(next.time, model->common_free);
    for (int i = 0; i < count && next.index != NONE; i++) {
        const int lead = turn_of(model, messages[next.index].to) - turn_of(model, messages[i].to);
        if (request_time(model, i) <= next.time &&
            (lead > 0 || (lead == 0 && request_time(model, i) < request_time(model, next.index))))
            next.index = i;
    }
    return next;
}

static int write_chunk(struct gsm_model *model, const struct message *message, struct event event)
{
    struct channel *channel = &model->channels[event.index % model->design.channels];
    struct channel_statistics *counts = &model->statistics.channels[channel - model->channels];
    while (channel->draining != NONE && model->slots[channel->draining].changed <= event.time) {
        channel->held -= model->design.chunk;
        channel->draining = model->slots[channel->draining].next;
    }
    struct stream *stream = &model->streams[event.index];
    const int slot = pop(model, &channel->free);
    const int64_t bytes = MIN(model->design.chunk, message->bytes - stream->written);
    const double stall = event.time - fmax(message->ready, model->dedicated_free[message->from]);
    const double end = event.time + time_through(model->design.dedicated, bytes);
    model->slots[slot] = (struct slot){NONE, stream->written, bytes, event.time, end};
    push(model, &stream->chunks, slot);
    stream->written += bytes;
    model->dedicated_free[message->from] = end;

    channel->held += model->design.chunk;
    counts->peak_bytes = MAX(counts->peak_bytes, channel->held);
    counts->stalls += stall > 0;
    counts->stall_seconds += stall;
    return slot;
}

static int read_chunk(struct gsm_model *model, struct message *message, struct event event)
{
    struct channel *channel = &model->channels[event.index % model->design.channels];
    struct channel_statistics *counts = &model->statistics.channels[channel - model->channels];
    const int index = pop(model, &model->streams[event.index].chunks);
    struct slot *slot = &model->slots[index];
    const double end = event.time + time_through(model->design.common, slot->bytes);
    counts->bytes += slot->bytes;
    counts->chunks++;
    counts->arbiter_seconds += event.time - slot->changed;
    counts->byte_seconds += (double)model->design.chunk * (end - slot->taken);

    /* Reads end in order, so the free list stays sorted by time. */
    slot->changed = message->done = model->common_free = model->statistics.seconds = end;
    push(model, &channel->free, index);
    if (channel->draining == NONE)
        channel->draining = index;
    model->last_granted = message->to;
    return index;
}

sartre_status gsm_model_run(struct gsm_model *model, struct message *messages, int count,
                            const struct gsm_observer *observer, struct error *error)
{
    for (int i = 0; i < count; i++)
        model->streams[i] = (struct stream){{NONE, NONE}, 0};
    for (;;) {
        const struct event write = next_write(model, messages, count);
        const struct event read = next_read(model, messages, count);
        if (write.index == NONE && read.index == NONE)
            return SARTRE_OK;
        const bool leaves = read.time < write.time;
        struct message *message = &messages[leaves ? read.index : write.index];
        const int slot =
            leaves ? read_chunk(model, message, read) : write_chunk(model, message, write);
        const struct gsm_move move = {leaves, message, model->slots[slot].offset,
                                      model->slots[slot].bytes, slot * model->design.chunk};
        if (observer)
            TRY(observer->moved(observer->context, move, error));
    }
}

/* The Global Shared Memory of Guo, Chen and Liang (2012) as a discrete-event model, which drives
 * both the emulation and the prediction. docs/exchange.md states what we assume of it.
 *
 * A sender writes a message chunk by chunk, through its dedicated port, into free slots of the
 * message's channel. Receivers read the chunks through the one common port, under an arbiter. */
#ifndef EXCHANGE_MODEL_GSM_MODEL_H
#define EXCHANGE_MODEL_GSM_MODEL_H

#include "exchange/traffic.h"

enum { MAX_CHANNELS = 64 };

enum arbiter { ARBITER_ROUND_ROBIN, ARBITER_FIRST_COME };

/* A port's bandwidth in bytes a second, and its latency in seconds, which each chunk pays. */
struct port_figures {
    double bandwidth, latency;
};

struct gsm_design {
    int64_t capacity, chunk; /* a chunk is cut down to fit a channel */
    int channels;
    struct port_figures dedicated, common;
    enum arbiter arbiter;
};

extern const char *const arbiter_names[];

struct gsm_design gsm_design_default(void);
int64_t gsm_chunk(const struct gsm_design *design); /* the chunk's size once it is cut down */
sartre_status gsm_design_check(const struct gsm_design *design, struct error *error);

/* All times are on the virtual clock. A chunk fills its whole slot, however short it is. */
struct gsm_statistics {
    double seconds; /* when the last chunk arrived */
    int channel_count;
    struct channel_statistics {
        int64_t bytes, chunks, capacity, peak_bytes;
        double byte_seconds; /* its contents, integrated over time */
        int64_t stalls;      /* chunks that found it full */
        double stall_seconds, arbiter_seconds;
    } channels[MAX_CHANNELS];
};

/* The mean part of a channel that was filled. */
double channel_occupancy(const struct gsm_statistics *statistics, int channel);

/* A chunk entering or leaving the memory. */
struct gsm_move {
    bool leaves;
    const struct message *message;
    int64_t offset, bytes; /* within the message */
    int64_t address;       /* within the memory */
};

/* Gets the moves in the order of the virtual clock, in which no unread slot is overwritten. */
struct gsm_observer {
    sartre_status (*moved)(void *context, struct gsm_move move, struct error *error);
    void *context;
};

struct gsm_model;

sartre_status gsm_model_create(struct gsm_model **created, const struct gsm_design *design,
                               int workers, struct error *error);
void gsm_model_free(struct gsm_model *model);

/* Carries the messages, each from its `ready` time, and sets when they are `done`. */
sartre_status gsm_model_run(struct gsm_model *model, struct message *messages, int count,
                            const struct gsm_observer *observer, struct error *error);

const struct gsm_statistics *gsm_model_statistics(const struct gsm_model *model);

/* Empties the statistics, and sets the clock to 0. */
void gsm_model_reset(struct gsm_model *model);

#endif

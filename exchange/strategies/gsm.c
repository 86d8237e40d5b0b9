/* An emulated Global Shared Memory. A block of host memory stands for it, and the model decides
 * which chunk enters or leaves which slot next; each such move is then really made. So the data
 * meets the same finite capacity as the virtual clock, whose times no thread's luck can change. */
#include "exchange/strategy.h"

struct board {
    struct traffic traffic;
    struct message messages[MAX_WORKERS * MAX_WORKERS];
    char memory[]; /* of the design's capacity */
};

static sartre_status open_board(struct exchange *exchange, struct error *error)
{
    const struct gsm_design *design = &exchange->settings.gsm;
    TRY(gsm_model_create(&exchange->gsm, design, exchange->workers->count, error));
    struct board *board = exchange->state =
        allocate(1, sizeof *board + (size_t)design->capacity, error);
    if (!board)
        return REFUSE(error, "the host cannot hold a GSM of %s; lower --gsm-capacity",
                      size_text(design->capacity).text);
    board->traffic.workers = exchange->workers->count;
    return ports_allocate(exchange, error);
}

static sartre_status move_chunk(void *context, struct gsm_move move, struct error *error)
{
    struct exchange *exchange = context;
    struct board *board = exchange->state;
    struct port *from = &exchange->ports[move.message->from],
                *to = &exchange->ports[move.message->to];
    if (move.leaves)
        return port_upload(to, to->in_queue, to->slots[move.message->from] + move.offset,
                           move.bytes, board->memory + move.address, NULL, error);
    return port_download(from, from->out_queue, from->slots[move.message->to] + move.offset,
                         move.bytes, board->memory + move.address, NULL, error);
}

static sartre_status carry_round(struct exchange *exchange, struct error *error)
{
    struct board *board = exchange->state;
    const int count = traffic_list(&board->traffic, board->messages);
    for (int i = 0; i < count; i++)
        board->messages[i].ready = gsm_model_statistics(exchange->gsm)->seconds;
    TRY(gsm_model_run(exchange->gsm, board->messages, count,
                      &(struct gsm_observer){move_chunk, exchange}, error));
    /* A blocking write may return before its data is on the device. */
    for (struct port *port = exchange->ports; port < exchange->ports + exchange->workers->count;
         port++)
        TRY(device_check(port->device, clFinish(port->in_queue), "copy in", error));
    return SARTRE_OK;
}

/* Worker 0's thread moves all chunks while the other threads wait. The devices go on computing. */
static sartre_status receive(struct exchange *exchange, int worker, struct error *error)
{
    struct board *board = exchange->state;
    for (int peer = 0; peer < exchange->workers->count; peer++)
        board->traffic.bytes[worker][peer] = exchange->ports[worker].bytes[peer];
    TRY(mailboxes_meet(&exchange->workers->mailboxes, exchange->workers->count, error));
    if (worker == 0)
        TRY(carry_round(exchange, error));
    return mailboxes_meet(&exchange->workers->mailboxes, exchange->workers->count, error);
}

const struct strategy gsm_strategy = {
    .name = "gsm",
    .path = "chunks through an emulated Global Shared Memory",
    .emulated = true,
    .may_be_staged = true,
    .open = open_board,
    .receive = receive,
};

#include "partition/device/cards.h"

#include "partition/device/cache.h"

#include <CL/cl_ext.h>
#include <string.h>

/* What a driver tells of a GPU. Zeros stand for what it does not tell. */
struct marks {
    uint64_t address; /* on the PCI bus */
    uint64_t uuid;    /* a hash of it. Unlike the address, it tells the parts of one card apart */
    cl_uint maker;
    bool makers_driver;
};

static bool ask(const struct device_info *info, cl_device_info what, size_t size, void *value)
{
    return clGetDeviceInfo(info->id, what, size, value, NULL) == CL_SUCCESS;
}

static uint64_t address_of(const struct device_info *info, const char *extensions)
{
    cl_device_pci_bus_info_khr pci;
    cl_device_topology_amd amd;
    if (!strstr(extensions, "cl_khr_pci_bus_info") ||
        !ask(info, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, &pci)) {
        if (!strstr(extensions, "cl_amd_device_attribute_query") ||
            !ask(info, CL_DEVICE_TOPOLOGY_AMD, sizeof amd, &amd))
            return 0;
        pci = (cl_device_pci_bus_info_khr){0, (cl_uchar)amd.pcie.bus, (cl_uchar)amd.pcie.device,
                                           (cl_uchar)amd.pcie.function};
    }
    return UINT64_C(1) << 63 | (uint64_t)pci.pci_domain << 24 | pci.pci_bus << 16 |
           pci.pci_device << 8 | pci.pci_function;
}

static struct marks marks_of(const struct device_info *info)
{
    char extensions[16384] = "";
    ask(info, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions);
    struct marks marks = {.address = address_of(info, extensions)};
    cl_uchar uuid[CL_UUID_SIZE_KHR];
    if (strstr(extensions, "cl_khr_device_uuid") &&
        ask(info, CL_DEVICE_UUID_KHR, sizeof uuid, uuid))
        marks.uuid = cache_hash(marks.address, uuid, sizeof uuid);
    ask(info, CL_DEVICE_VENDOR_ID, sizeof marks.maker, &marks.maker);
    char maker[256] = "", author[256] = "";
    ask(info, CL_DEVICE_VENDOR, sizeof maker, maker);
    clGetPlatformInfo(info->platform, CL_PLATFORM_VENDOR, sizeof author, author, NULL);
    marks.makers_driver = strcmp(maker, author) == 0;
    return marks;
}

/* The order in which a card's drivers are preferred: one that works, the maker's, the first. */
static int merit(const struct device_info *info, const struct marks *marks)
{
    return (2 * !info->flaw[0] + marks->makers_driver) * MAX_WORKERS - info->index;
}

/* Where a driver tells no address, its GPUs are taken to be those that another driver has of the
 * same maker. A driver that is installed twice gives the same handles twice. */
static bool may_be_one_card(const struct device_info *a, const struct marks *of_a,
                            const struct device_info *b, const struct marks *of_b)
{
    if (a->platform == b->platform)
        return a->id == b->id;
    return of_a->address && of_b->address ? of_a->address == of_b->address
                                          : of_a->maker == of_b->maker;
}

/* Marks that one driver gives to two devices tell nothing. AMD's address, for one, has no domain.
 */
static uint64_t card_of(const struct device_list *all, const struct marks *marks, int index)
{
    const struct device_info *info = &all->entries[index];
    for (int i = 0; i < all->count; i++)
        if (all->entries[i].platform == info->platform && all->entries[i].id != info->id &&
            marks[i].uuid == marks[index].uuid && marks[i].address == marks[index].address)
            return 0;
    return marks[index].uuid ? marks[index].uuid : marks[index].address;
}

void cards_identify(struct device_list *all)
{
    struct device_info *entries = all->entries;
    struct marks marks[MAX_WORKERS] = {0};
    for (int i = 0; i < all->count; i++)
        if (entries[i].is_gpu)
            marks[i] = marks_of(&entries[i]);
    for (int i = 0; i < all->count; i++)
        entries[i].card = card_of(all, marks, i);
    for (int i = 0; i < all->count; i++) {
        int best = i;
        for (int j = 0; j < all->count && entries[i].is_gpu; j++)
            if (entries[j].is_gpu && !entries[j].flaw[0] &&
                may_be_one_card(&entries[i], &marks[i], &entries[j], &marks[j]) &&
                merit(&entries[j], &marks[j]) > merit(&entries[best], &marks[best]))
                best = j;
        entries[i].is_repeat = best != i;
        entries[i].original = best;
        if (marks[i].address && marks[best].address)
            entries[i].card = entries[best].card;
    }
}

/* Where the rank has this card in its list, or -1. */
static int place_in(const struct sight *sight, int node, uint64_t card)
{
    for (int i = 0; i < sight->count && sight->node == node; i++)
        if (sight->cards[i] == card)
            return i;
    return -1;
}

/* Of the ranks that see the card, the one that has got the fewest; if several have, the one with
 * the least choice. Gives -1 unless `finder` is the first to see it, so that it is dealt only once.
 */
static int taker_of(const struct sight *sights, int rank_count, int finder, uint64_t card,
                    const int *got)
{
    int taker = finder;
    for (int rank = 0; rank < rank_count; rank++) {
        if (place_in(&sights[rank], sights[finder].node, card) < 0)
            continue;
        if (rank < finder)
            return -1;
        if (got[rank] < got[taker] ||
            (got[rank] == got[taker] && sights[rank].count < sights[taker].count))
            taker = rank;
    }
    return taker;
}

void cards_deal(const struct sight *sights, int rank_count, int rank, struct device_list *devices)
{
    int got[MAX_WORKERS] = {0}, node_rank = 0;
    const struct sight *own = &sights[rank];
    bool kept[MAX_WORKERS] = {false};
    for (int finder = 0; finder < rank_count; finder++) {
        node_rank += finder < rank && sights[finder].node == own->node;
        for (int i = 0; i < sights[finder].count; i++) {
            const uint64_t card = sights[finder].cards[i];
            const int taker = taker_of(sights, rank_count, finder, card, got);
            if (taker >= 0)
                got[taker]++;
            if (taker == rank)
                kept[place_in(own, own->node, card)] = true;
        }
    }
    kept[node_rank % own->count] |= got[rank] == 0;
    devices->count = 0;
    for (int i = 0; i < own->count; i++)
        if (kept[i])
            devices->entries[devices->count++] = devices->entries[i];
}

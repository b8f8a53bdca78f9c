#include "import/counters.h"

#include "base/c_locale.h"

#include <inttypes.h>

/* The message is "<verb> <count> <noun>[s]<qualifier>", followed for a known position by
 * " ([the first ]at <position_unit> <position>)". */
static const struct {
    const char *verb, *noun, *qualifier, *position_unit;
} descriptions[KT_SKIP_CAUSE_COUNT] = {
    [KT_SKIP_INVALID_EVENT] = {"skipped", "event", " without a valid time or duration", "byte"},
    [KT_SKIP_LOST_PACKET] = {"skipped", "packet", " after the producer dropped data", "byte"},
    [KT_SKIP_UNMATCHED_END] = {"skipped", "end event", " without a begin", "byte"},
    [KT_SKIP_INVALID_LINE] = {"skipped", "invalid line", "", "line"},
    [KT_SKIP_INVALID_SAMPLE] = {"skipped", "invalid sample", "", "byte"},
    [KT_SKIP_ARGUMENTS] = {"omitted the arguments of", "event", "", "byte"},
    [KT_SKIP_FLOW] = {"omitted", "flow event", "", "byte"},
    [KT_SKIP_SAMPLE] = {"omitted", "sample event", "", "byte"},
    [KT_SKIP_SUMMARY_EVENT] = {"omitted", "\"Total\" event", " of clang", "byte"},
    [KT_SKIP_KERNEL_EVENTS] = {"omitted", "packet", " of ftrace events", "byte"},
    [KT_SKIP_OTHER_EVENT] = {"omitted", "event", " of other types", "byte"}};

const char *kt_import_counters_format(const kt_import_counters *counters, kt_skip_cause cause,
                                      char buffer[KT_SKIP_MESSAGE_BUFFER_SIZE]) {
    uint64_t count = counters->counts[cause], position = counters->first_positions[cause];
    if (!count)
        return nullptr;
    if (cause == KT_SKIP_UNKNOWN_LABEL) {
        kt_snprintf(buffer, KT_SKIP_MESSAGE_BUFFER_SIZE, "no event has the label's argument");
        return buffer;
    }
    if (cause == KT_SKIP_TRUNCATED_TAIL) {
        kt_snprintf(buffer, KT_SKIP_MESSAGE_BUFFER_SIZE,
                    "the input is truncated; imported what precedes byte %" PRIu64, position);
        return buffer;
    }
    size_t length = kt_snprintf(buffer, KT_SKIP_MESSAGE_BUFFER_SIZE, "%s %" PRIu64 " %s%s%s",
                                descriptions[cause].verb, count, descriptions[cause].noun,
                                count == 1 ? "" : "s", descriptions[cause].qualifier);
    if (position != KT_ABSENT)
        kt_snprintf(buffer + length, KT_SKIP_MESSAGE_BUFFER_SIZE - length, " (%sat %s %" PRIu64 ")",
                    count == 1 ? "" : "the first ", descriptions[cause].position_unit, position);
    return buffer;
}

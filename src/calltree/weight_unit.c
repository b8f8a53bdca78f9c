#include "calltree/weight_unit.h"

#include "base/arithmetic.h"
#include "base/text.h"

static const struct {
    const char *name;
    kt_weight_kind kind;
    double ns_per_weight;
} standard_units[] = {{"bytes", KT_WEIGHT_BYTES, 0},
                      {"nanoseconds", KT_WEIGHT_TIME, 1},
                      {"microseconds", KT_WEIGHT_TIME, 1e3},
                      {"milliseconds", KT_WEIGHT_TIME, 1e6},
                      {"seconds", KT_WEIGHT_TIME, 1e9}};

static void copy_name(char destination[static KT_WEIGHT_NAME_BUFFER_SIZE], kt_text name) {
    if (name.size)
        memcpy(destination, name.data, kt_min(name.size, KT_WEIGHT_NAME_BUFFER_SIZE - 1));
}

kt_weight_unit kt_weight_unit_parse(kt_text name, kt_text sample_type) {
    kt_weight_unit unit = {.kind = KT_WEIGHT_COUNT};
    copy_name(unit.name, name);
    copy_name(unit.sample_type, sample_type);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(standard_units); i++) {
        if (!strcmp(unit.name, standard_units[i].name)) {
            unit.kind = standard_units[i].kind;
            unit.ns_per_weight = standard_units[i].ns_per_weight;
        }
    }
    return unit;
}

kt_weight_unit kt_weight_unit_from_ticks(uint32_t ticks_per_us) {
    return kt_weight_unit_parse(kt_text_of(ticks_per_us == 1 ? "microseconds" : "nanoseconds"),
                                KT_TEXT("wall"));
}

static bool has_sample_type(const kt_weight_unit *unit) {
    return *unit->sample_type && strcmp(unit->sample_type, unit->name) != 0;
}

bool kt_weight_unit_types_differ(const kt_weight_unit *left, const kt_weight_unit *right) {
    return has_sample_type(left) && has_sample_type(right) &&
           strcmp(left->sample_type, right->sample_type) != 0;
}

bool kt_weight_unit_is_comparable(const kt_weight_unit *left, const kt_weight_unit *right) {
    return left->kind == right->kind &&
           (left->kind == KT_WEIGHT_TIME || !strcmp(left->name, right->name));
}

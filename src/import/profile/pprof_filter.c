#include "import/profile/pprof_filter.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "calltree/call_tree.h"
#include "import/profile/symbols.h"

#include <regex.h>

/* The patterns that pprof's converters write have under 1,000 bytes and about 20 groups. */
static constexpr size_t MAX_PATTERN_SIZE = 2048;
static constexpr size_t MAX_GROUP_COUNT = 64;
static constexpr size_t MAX_MATCHED_NAME_SIZE = 1024;

/* Accepts the subset of POSIX extended expressions that regcomp compiles in polynomial time: no
 * counted or nested repetition, no empty alternative, no anchor and no back-reference. */
static bool is_supported_pattern(kt_text pattern) {
    size_t group_count = 0;
    char previous = '|';
    for (size_t i = 0; i < pattern.size; i++) {
        char character = pattern.data[i];
        bool follows_separator = previous == '|' || previous == '(';
        bool follows_repetition = strchr("*+?", previous);
        group_count += character == '(';
        if (character == '\\' && (++i == pattern.size || !pattern.data[i] ||
                                  !strchr(".*+?()[]{}|^$\\/", pattern.data[i])))
            return false;
        if (!character || strchr("{$", character) || (character == '^' && previous != '['))
            return false;
        if (strchr("|)", character) && follows_separator)
            return false;
        if (strchr("*+?", character) &&
            (follows_separator || follows_repetition || (previous == ')' && character != '?')))
            return false;
        previous = character;
    }
    return pattern.size <= MAX_PATTERN_SIZE && group_count <= MAX_GROUP_COUNT;
}

static bool compile_pattern(kt_text pattern, regex_t *regex) {
    if (!is_supported_pattern(pattern))
        return false;
    char anchored[MAX_PATTERN_SIZE + sizeof "^()$"];
    kt_snprintf(anchored, sizeof anchored, "^(%.*s)$", (int)pattern.size, pattern.data);
    return !regcomp(regex, anchored, REG_EXTENDED | REG_NOSUB);
}

static void match_labels(const kt_tree *tree, const regex_t *drop, const regex_t *keep,
                         uint8_t *is_dropped) {
    for (size_t i = 0; i < tree->labels.count; i++) {
        kt_text symbol = kt_symbol_remove_arguments(kt_tree_get_label_name(tree, i));
        char name[MAX_MATCHED_NAME_SIZE];
        kt_snprintf(name, sizeof name, "%.*s", (int)kt_min(symbol.size, sizeof name), symbol.data);
        is_dropped[i] = !regexec(drop, name, 0, nullptr, 0) && regexec(keep, name, 0, nullptr, 0);
    }
}

bool kt_match_dropped_frames(kt_profile_builder *builder, kt_text drop_pattern,
                             kt_text keep_pattern, kt_byte_vector *is_dropped, kt_error *error) {
    if (!drop_pattern.size)
        return true;
    regex_t drop, keep;
    bool has_drop = compile_pattern(drop_pattern, &drop);
    bool has_keep = compile_pattern(keep_pattern, &keep), is_allocated = true;
    if (!has_drop || !has_keep)
        kt_profile_builder_report(builder, "warning: ignored drop_frames, because its regular "
                                           "expression or that of keep_frames is not supported");
    else
        is_allocated = KT_VECTOR_EXTEND(*is_dropped, builder->tree->labels.count);
    if (is_dropped->count)
        match_labels(builder->tree, &drop, &keep, is_dropped->items);
    if (has_drop)
        regfree(&drop);
    if (has_keep)
        regfree(&keep);
    return kt_check_allocation(is_allocated, error);
}

void kt_remove_dropped_frames(kt_profile_builder *builder, const kt_byte_vector *is_dropped) {
    kt_u32_vector *frames = &builder->frames;
    bool has_retained_caller = false;
    for (size_t i = frames->count; is_dropped->count && i--;) {
        if (frames->items[i] >= is_dropped->count || !is_dropped->items[frames->items[i]]) {
            has_retained_caller = true;
        } else if (has_retained_caller) {
            frames->count -= i + 1;
            memmove(frames->items, frames->items + i + 1, frames->count * sizeof *frames->items);
            return;
        }
    }
}

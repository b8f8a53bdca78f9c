#include "analysis/span_filter.h"

#include "base/memory.h"
#include "base/text.h"
#include "io/escape.h"

/* Sets or clears `flag` for those of `texts` that occur in the recording. */
static void set_flag(kt_compiled_span_filter *compiled, const kt_text *texts, size_t text_count,
                     kt_span_match flag, bool is_set) {
    for (size_t i = 0; i < text_count; i++) {
        uint32_t index = kt_string_table_find(&compiled->metadata->texts, texts[i]);
        if (index == KT_NONE)
            continue;
        uint8_t *flags = &compiled->match_flags[index];
        *flags = is_set ? *flags | flag : *flags & (uint8_t)~flag;
    }
}

bool kt_match_substring(const kt_string_table *texts, kt_text substring, uint8_t *match_flags,
                        kt_error *error) {
    kt_output lowercase_substring, lowercase_text;
    kt_output_init(&lowercase_substring);
    kt_output_init(&lowercase_text);
    kt_output_write_lowercase(&lowercase_substring, substring);
    for (size_t i = 0; i < texts->count; i++) {
        kt_output_clear(&lowercase_text);
        kt_output_write_lowercase(&lowercase_text, kt_string_table_get(texts, i));
        if (kt_text_contains(kt_output_get_text(&lowercase_text),
                             kt_output_get_text(&lowercase_substring)))
            match_flags[i] |= KT_SPAN_MATCH_NAME;
    }
    bool is_complete =
        kt_output_check(&lowercase_substring, error) && kt_output_check(&lowercase_text, error);
    kt_output_free(&lowercase_substring);
    kt_output_free(&lowercase_text);
    return is_complete;
}

static bool has_text_condition(const kt_span_filter *filter, const kt_string_table *texts) {
    for (size_t i = 0; i < filter->hidden_count; i++)
        if (kt_string_table_find(texts, filter->hidden[i]) != KT_NONE)
            return true;
    return filter->name.size || filter->origin_count;
}

bool kt_compiled_span_filter_init(kt_compiled_span_filter *compiled, const kt_recording *recording,
                                  const kt_span_filter *filter, kt_error *error) {
    const kt_string_table *texts = &recording->metadata.texts;
    *compiled = (kt_compiled_span_filter){.metadata = &recording->metadata};
    if (!filter)
        return true;
    compiled->min_ticks = kt_convert_us_to_ticks(filter->min_us, recording->ticks_per_us);
    if (!has_text_condition(filter, texts))
        return true;
    compiled->match_flags = kt_allocate(texts->count, 1, error);
    if (!compiled->match_flags)
        return false;
    memset(compiled->match_flags,
           KT_SPAN_MATCH_VISIBLE | (filter->name.size ? 0 : KT_SPAN_MATCH_NAME) |
               (filter->origin_count ? 0 : KT_SPAN_MATCH_ORIGIN),
           texts->count);
    set_flag(compiled, filter->hidden, filter->hidden_count, KT_SPAN_MATCH_VISIBLE, false);
    set_flag(compiled, filter->origins, filter->origin_count, KT_SPAN_MATCH_ORIGIN, true);
    if (filter->name.size &&
        !kt_match_substring(texts, filter->name, compiled->match_flags, error)) {
        kt_compiled_span_filter_free(compiled);
        return false;
    }
    return true;
}

void kt_compiled_span_filter_free(kt_compiled_span_filter *compiled) {
    free(compiled->match_flags);
    compiled->match_flags = nullptr;
}

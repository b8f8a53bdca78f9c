/* COMM may contain spaces, digits and brackets, so a header is parsed outward from its time. */
#include "import/profile/perf_syntax.h"

#include "base/number_parse.h"
#include "base/text_scan.h"

static bool is_id(kt_text text) {
    return kt_text_consists_of(text, kt_is_digit) || kt_text_equals(text, KT_TEXT("-1"));
}

/* Parses "TID" or "PID/TID". */
static bool parse_ids(kt_text word, kt_perf_header *header) {
    kt_text tid = kt_text_get_basename(word), pid = {word.data, word.size - tid.size};
    if (!is_id(tid) || (kt_text_consume_suffix(&pid, KT_TEXT("/")) && !is_id(pid)))
        return false;
    header->pid = pid;
    header->tid = tid;
    return true;
}

static bool is_cpu(kt_text word) {
    return kt_text_consume_prefix(&word, KT_TEXT("[")) &&
           kt_text_consume_suffix(&word, KT_TEXT("]")) && is_id(word);
}

/* Parses "SECONDS.FRACTION:". */
static bool parse_time(kt_text word, uint64_t *time_ns) {
    if (!kt_text_consume_suffix(&word, KT_TEXT(":")))
        return false;
    kt_text integer_part = word;
    uint64_t value;
    if (!kt_text_consume_trailing(&integer_part, kt_is_digit))
        return false;
    kt_text fraction = kt_text_remove_prefix(word, integer_part.size);
    if (!kt_text_consume_suffix(&integer_part, KT_TEXT(".")) || !kt_parse_u64(integer_part, &value))
        return false;
    for (size_t i = 0; i < 9; i++)
        value = value * 10 + (i < fraction.size ? (uint64_t)(fraction.data[i] - '0') : 0);
    *time_ns = value;
    return true;
}

/* Removes the last word from `text`, and the blanks before it. */
static void remove_last_word(kt_text *text) {
    text->size -= kt_text_get_last_word(*text).size;
    *text = kt_text_trim_end(*text);
}

/* Parses "COMM [PID/]TID [[CPU]]", of which at least the ids or the CPU must be present. */
static bool parse_thread(kt_text text, kt_perf_header *header) {
    text = kt_text_trim_end(text);
    bool has_cpu = is_cpu(kt_text_get_last_word(text));
    if (has_cpu)
        remove_last_word(&text);
    bool has_ids = parse_ids(kt_text_get_last_word(text), header);
    if (has_ids)
        remove_last_word(&text);
    header->command = text;
    return has_cpu || has_ids;
}

/* Parses "[PERIOD] [EVENT:] [REST]". */
static void parse_event(kt_text text, kt_perf_header *header) {
    kt_text rest = text, word = kt_text_consume_word(&rest);
    uint64_t period = 0;
    if (kt_parse_u64(word, &period)) {
        kt_text after_period = rest;
        word = kt_text_consume_word(&rest);
        /* Without an event, a decimal number before a symbol is an address. */
        if (!word.size || kt_text_ends_with(word, KT_TEXT(":")) ||
            kt_text_consists_of(word, kt_is_hex_digit)) {
            header->period = period;
            text = after_period;
        }
    }
    bool has_event = kt_text_consume_suffix(&word, KT_TEXT(":")) ||
                     kt_text_starts_with(word, KT_TEXT("PERF_RECORD_"));
    header->event = has_event ? word : KT_TEXT("");
    header->rest = kt_text_trim(has_event ? rest : text);
}

static bool parse_timed_header(kt_text line, kt_perf_header *header) {
    for (kt_text rest = line, word; (word = kt_text_consume_word(&rest)).size;) {
        if (parse_time(word, &header->time_ns) &&
            parse_thread((kt_text){line.data, (size_t)(word.data - line.data)}, header)) {
            parse_event(rest, header);
            return true;
        }
    }
    return false;
}

static bool parse_untimed_header(kt_text line, kt_perf_header *header) {
    if (line.data[0] == ' ' || line.data[0] == '#' ||
        !kt_text_ends_with(kt_text_trim_end(line), KT_TEXT(":")))
        return false;
    kt_text rest = line;
    kt_text_consume_word(&rest);
    for (kt_text word; (word = kt_text_consume_word(&rest)).size;) {
        if (!parse_ids(word, header))
            continue;
        header->command = kt_text_trim_end((kt_text){line.data, (size_t)(word.data - line.data)});
        header->time_ns = KT_ABSENT;
        kt_text after_cpu = rest;
        parse_event(is_cpu(kt_text_consume_word(&after_cpu)) ? after_cpu : rest, header);
        return true;
    }
    return false;
}

bool kt_parse_perf_header(kt_text line, kt_perf_header *header) {
    if (!line.size || line.data[0] == '\t')
        return false;
    *header = (kt_perf_header){};
    return parse_timed_header(kt_text_trim_start(line), header) ||
           parse_untimed_header(line, header);
}

/* Returns the offset of the '(' that balances a final ')', or the size of `text`. */
static size_t find_module_start(kt_text text) {
    if (!kt_text_ends_with(text, KT_TEXT(")")))
        return text.size;
    for (size_t offset = text.size, depth = 0; offset--;) {
        depth += text.data[offset] == ')';
        if (text.data[offset] == '(' && !--depth)
            return offset;
    }
    return text.size;
}

bool kt_parse_perf_frame(kt_text line, kt_perf_frame *frame) {
    kt_text rest = kt_text_trim_end(line);
    frame->address = kt_text_consume_word(&rest);
    if (!kt_text_consists_of(frame->address, kt_is_hex_digit))
        return false;
    /* `rest` is empty or starts with a blank, so a '(' has a preceding byte. */
    size_t offset = find_module_start(rest);
    bool has_module = offset < rest.size && kt_is_blank(rest.data[offset - 1]);
    frame->module =
        has_module ? (kt_text){rest.data + offset + 1, rest.size - offset - 2} : KT_TEXT("");
    frame->symbol = kt_text_trim((kt_text){rest.data, has_module ? offset : rest.size});
    /* `-F ip,sym` prints no module. Only the tab then distinguishes a frame from other text. */
    return has_module || line.data[0] == '\t';
}

#include "export/firefox/meta_writer.h"

#include "base/text.h"
#include "format/metadata.h"
#include "format/session_fields.h"
#include "layout/layout_types.h"
#include "layout/slice.h"

/* 56 is the first version in which threads share their strings. The profiler upgrades it. */
static constexpr uint64_t PROCESSED_FORMAT_VERSION = 56;
static constexpr uint64_t GECKO_FORMAT_VERSION = 24;
static constexpr size_t MAX_VISIBLE_THREAD_COUNT = 32;

static const char *get_category_color(const kt_track_layout *layout, uint32_t label) {
    static const char *const fixed_colors[KT_FIXED_LABEL_COUNT] = {
        [KT_LABEL_FRAME] = "green", [KT_LABEL_PRESENT] = "purple", [KT_LABEL_LOOP] = "grey"};
    static const char *const extension_colors[] = {"orange", "magenta", "brown", "lightred"};
    if (label < KT_FIXED_LABEL_COUNT)
        return fixed_colors[label] ? fixed_colors[label] : "lightblue";
    kt_text name = kt_track_layout_get_label(layout, label);
    if (kt_text_equals(name, KT_TEXT("kui")))
        return "blue";
    if (kt_text_equals(name, KT_TEXT("host")))
        return "yellow";
    return extension_colors[label % KT_ARRAY_LENGTH(extension_colors)];
}

static void add_category(kt_json categories, kt_text name, const char *color) {
    kt_json category = kt_json_add_object(categories, nullptr);
    kt_json_add_text(category, "name", name);
    kt_json_add_string(category, "color", color);
    kt_json_add_string(kt_json_add_array(category, "subcategories"), nullptr, "Other");
}

/* The profiler requires one grey category. */
static void add_categories(const kt_firefox_profile *profile, kt_json categories) {
    add_category(categories, KT_TEXT("Other"), "grey");
    for (size_t i = 0; i < profile->category_labels.count; i++) {
        uint32_t label = profile->category_labels.items[i];
        add_category(categories, kt_track_layout_get_label(&profile->layout, label),
                     get_category_color(&profile->layout, label));
    }
}

static void add_field(kt_json fields, const char *key, const char *format) {
    kt_json field = kt_json_add_object(fields, nullptr);
    kt_json_add_string(field, "key", key);
    kt_json_add_string(field, "label", key);
    kt_json_add_string(field, "format", format);
    kt_json_add_bool(field, "searchable", true);
}

/* A marker shows only the fields that it has, so every slice kind declares all arguments. */
static void add_marker_schema(kt_json schema, unsigned type) {
    static const char *const formats[] = {
        [KT_ARGUMENT_INTEGER] = "integer", [KT_ARGUMENT_TICKS] = "microseconds",
        [KT_ARGUMENT_BOOLEAN] = "string",  [KT_ARGUMENT_HEX] = "string",
        [KT_ARGUMENT_LABEL] = "string",    [KT_ARGUMENT_TEXT] = "string"};
    static const char *const label_templates[KT_MARKER_TYPE_COUNT] = {
        [KT_SLICE_FRAME] = "frame {marker.data.frame}",
        [KT_MARKER_COUNTER] = "{marker.data.value}",
        [KT_MARKER_GAUGE] = "{marker.data.value}"};
    const char *label = label_templates[type];
    kt_json_add_string(schema, "name", kt_marker_type_names[type]);
    kt_json_add_string(schema, "chartLabel", label ? label : "{marker.name}");
    kt_json_add_string(schema, "tooltipLabel", type == KT_SLICE_FRAME ? label : "{marker.name}");
    kt_json_add_string(schema, "tableLabel", label ? label : "{marker.data.text}");
    kt_json display = kt_json_add_array(schema, "display");
    kt_json_add_string(display, nullptr, "marker-chart");
    kt_json_add_string(display, nullptr, "marker-table");
    if (type == KT_SLICE_FRAME)
        kt_json_add_string(display, nullptr, "timeline-overview");
    kt_json fields = kt_json_add_array(schema, "fields");
    if (type < KT_MARKER_COUNTER) {
        for (size_t i = 0; i < KT_ARGUMENT_KEY_COUNT; i++)
            add_field(fields, kt_argument_table[i].name, formats[kt_argument_table[i].type]);
        return;
    }
    add_field(fields, "value", type == KT_MARKER_COUNTER ? "integer" : "decimal");
    kt_json graph = kt_json_add_object(kt_json_add_array(schema, "graphs"), nullptr);
    kt_json_add_string(graph, "key", "value");
    kt_json_add_string(graph, "type", type == KT_MARKER_COUNTER ? "bar" : "line-filled");
}

static void add_session(const kt_metadata *metadata, kt_json section) {
    kt_session_fields fields;
    kt_session_fields_init(&fields, metadata);
    kt_json_add_string(section, "label", "Session");
    kt_json entries = kt_json_add_array(section, "entries");
    for (size_t i = 0; i < fields.count; i++) {
        kt_json entry = kt_json_add_object(entries, nullptr);
        kt_json_add_string(entry, "label", fields.keys[i]);
        kt_json_add_string(entry, "format", "string");
        kt_json_add_text(entry, "value", fields.values[i]);
    }
}

void kt_firefox_write_meta(const kt_firefox_profile *profile, kt_json meta, size_t thread_count) {
    static const char *const enabled_flags[] = {"symbolicated", "usesOnlyOneStackType",
                                                "sourceCodeIsNotOnSearchfox",
                                                "keepProfileThreadOrder"};
    const kt_metadata *metadata = &profile->recording->metadata;
    uint64_t start_ms = metadata->has_session ? metadata->session.wall_ms : 0;
    kt_json_add_double(meta, "interval", 0.001);
    kt_json_add_u64(meta, "startTime", kt_min(start_ms, KT_LAYOUT_MAX_US));
    kt_json_add_u64(meta, "processType", 0);
    kt_json_add_u64(meta, "stackwalk", 0);
    kt_json_add_u64(meta, "version", GECKO_FORMAT_VERSION);
    kt_json_add_u64(meta, "preprocessedProfileVersion", PROCESSED_FORMAT_VERSION);
    kt_json_add_text(meta, "product", kt_get_process_name(metadata));
    kt_json_add_string(meta, "importedFrom", "kui-trace");
    for (size_t i = 0; i < KT_ARRAY_LENGTH(enabled_flags); i++)
        kt_json_add_bool(meta, enabled_flags[i], true);
    kt_json visible_threads = kt_json_add_array(meta, "initialVisibleThreads");
    for (size_t i = 0; i < kt_min(thread_count, MAX_VISIBLE_THREAD_COUNT); i++)
        kt_json_add_u64(visible_threads, nullptr, i);
    kt_json_add_u64(kt_json_add_array(meta, "initialSelectedThreads"), nullptr, 0);
    add_categories(profile, kt_json_add_array(meta, "categories"));
    kt_json schemas = kt_json_add_array(meta, "markerSchema");
    for (unsigned type = 0; type < KT_MARKER_TYPE_COUNT; type++)
        add_marker_schema(kt_json_add_object(schemas, nullptr), type);
    add_session(metadata, kt_json_add_object(kt_json_add_array(meta, "extra"), nullptr));
}

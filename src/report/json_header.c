#include "report/json_header.h"

void kt_json_add_report_header(kt_json root, const char *operation) {
    kt_json_add_u64(root, "schema_version", 1);
    kt_json_add_string(root, "operation", operation);
    kt_json_add_string(root, "time_unit", "ms");
}

#include "query/result.h"

void kt_query_result_free(kt_query_result *result) {
    if (!result)
        return;
    kt_frame_list_free(&result->frame_list);
    kt_arena_free(&result->arena);
    free(result);
}

void kt_result_free(kt_result *result) {
    kt_query_result_free((kt_query_result *)result);
}

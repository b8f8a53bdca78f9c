#include "calltree/weights.h"

#include "base/c_locale.h"
#include "base/number_format.h"
#include "base/number_parse.h"

double kt_round_weight(double weight) {
    if (weight == floor(weight))
        return weight;
    char text[KT_DOUBLE_BUFFER_SIZE];
    size_t size = kt_snprintf(text, sizeof text, "%.13g", weight);
    double rounded;
    return kt_parse_double((kt_text){text, size}, &rounded) ? rounded : weight;
}

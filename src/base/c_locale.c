#include "base/c_locale.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

typedef struct locale_scope {
    locale_t c_locale, previous_locale;
} locale_scope;

static locale_scope enter_c_locale(void) {
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (locale_scope){c_locale, uselocale(c_locale)};
}

static void leave_c_locale(locale_scope scope) {
    uselocale(scope.previous_locale);
    if (scope.c_locale)
        freelocale(scope.c_locale);
}

size_t kt_vsnprintf(char *destination, size_t capacity, const char *format, va_list arguments) {
    locale_scope scope = enter_c_locale();
    int length = vsnprintf(destination, capacity, format, arguments);
    leave_c_locale(scope);
    return length < 0 ? 0 : (size_t)length;
}

size_t kt_snprintf(char *destination, size_t capacity, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = kt_vsnprintf(destination, capacity, format, arguments);
    va_end(arguments);
    return length;
}

double kt_strtod(const char *string, char **end) {
    locale_scope scope = enter_c_locale();
    double value = strtod(string, end);
    leave_c_locale(scope);
    return value;
}

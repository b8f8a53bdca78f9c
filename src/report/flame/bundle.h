/* Joins the embedded JavaScript modules and style sheets of a viewer, so that building needs no
 * bundler.
 *
 * Modules are concatenated into one scope, without their import statements and export keywords.
 * So top-level names must be unique across modules, and an import must not be renamed. Indentation
 * and whole-line comments are removed, so a string literal must not span lines.
 */
#ifndef KT_REPORT_FLAME_BUNDLE_H
#define KT_REPORT_FLAME_BUNDLE_H

#include "io/output.h"

/* Writes one script: the flame graph's modules, then those in `entry_source`, whose last module is
 * the entry point. */
void kt_bundle_write_script(kt_output *output, const unsigned char *entry_source, size_t size);

/* Writes the flame graph's style sheets, then `page_source`. */
void kt_bundle_write_style(kt_output *output, const unsigned char *page_source, size_t size);

#endif

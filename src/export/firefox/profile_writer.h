/* Writes the collected columns in the Firefox Profiler's processed format. */
#ifndef KT_EXPORT_FIREFOX_PROFILE_WRITER_H
#define KT_EXPORT_FIREFOX_PROFILE_WRITER_H

#include "export/firefox/columns.h"

/* Writes the document up to its first thread. */
void kt_firefox_begin_document(kt_firefox_profile *profile);

/* Writes the main thread up to the first value of its marker data. Must be called once before that
 * value, if there is one. */
void kt_firefox_begin_main_thread(kt_firefox_profile *profile);

/* Writes the rest of the document. Errors are stored in the profile's output and columns. */
void kt_firefox_end_document(kt_firefox_profile *profile);

#endif

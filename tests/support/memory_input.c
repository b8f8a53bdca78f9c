#include "support/memory_input.h"

#include "import/profile/builder.h"
#include "io/file.h"

kt_input_file open_memory_input(kt_text content) {
    kt_error error;
    kt_input_file file;
    int fd = kt_create_temp_file(&error);
    if (fd < 0 || kt_write_all(fd, content.data, content.size) ||
        !kt_input_file_open_fd(&file, "in", fd, &error))
        abort();
    return file;
}

bool import_from_memory(kt_tree *tree, const kt_importer *importer, kt_text content,
                        const kt_profile_options *options, kt_error *error) {
    if (!kt_tree_init(tree, error))
        return false;
    kt_profile_request request = {.is_only_input = true,
                                  .options = options ? *options : (kt_profile_options){}};
    kt_input_file file = open_memory_input(content);
    bool is_imported = kt_import_profile(tree, &file, importer, &request, error);
    kt_input_file_close(&file);
    return is_imported;
}

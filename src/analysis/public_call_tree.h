/* The definition of the public kt_call_tree, for the program, whose reports read the kt_tree. */
#ifndef KT_ANALYSIS_PUBLIC_CALL_TREE_H
#define KT_ANALYSIS_PUBLIC_CALL_TREE_H

#include "calltree/call_tree.h"
#include "calltree/transform.h"

struct kt_call_tree {
    kt_tree tree;
    kt_tree_transform transform;
    kt_arena strings; /* The copies of the transform's strings. */
    bool is_finalized;
};

#endif

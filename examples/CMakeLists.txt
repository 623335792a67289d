origami_add_subdirectories(*)

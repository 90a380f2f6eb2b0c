dogcat_library(litmus)
dogcat_embed(dogcat_litmus catalog_files catalog *.litmus)
dogcat_embed(dogcat_litmus conformance_files generator conformance.txt)
set_source_files_properties(support/fmt_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS "$<$<CONFIG:Release>:-O1>")

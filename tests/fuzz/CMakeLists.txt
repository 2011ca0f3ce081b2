# The sanitizers reserve terabytes of addresses, and cannot start under a cap.
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES sanitize)
    add_test(NAME Limits.InputPastEachIsRefusedUnderAMemoryCap
        COMMAND python ${PROJECT_SOURCE_DIR}/bench/limits.py $<TARGET_FILE:meshsmith>)
    set_tests_properties(Limits.InputPastEachIsRefusedUnderAMemoryCap PROPERTIES TIMEOUT 600)
endif()

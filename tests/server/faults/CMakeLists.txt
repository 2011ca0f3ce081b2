find_program(PYTHON python REQUIRED)
foreach(case KillsOnSqlite KillsOnPostgres DatabaseRestart FailingBucket FullDisk DamagedFiles BadClients)
    add_test(NAME Faults.${case} COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/faults_test.py ${case})
    set_tests_properties(Faults.${case} PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "OK \\(skipped"
        ENVIRONMENT MESHSMITH_PROGRAM=$<TARGET_FILE:meshsmith>)
endforeach()

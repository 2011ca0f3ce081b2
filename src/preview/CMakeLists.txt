find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

set(web ${PROJECT_SOURCE_DIR}/web)
set(installed ${web}/node_modules/.installed)
add_custom_command(OUTPUT ${installed}
    COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E copy package-lock.json ${installed}
    WORKING_DIRECTORY ${web} DEPENDS ${web}/package-lock.json COMMENT "Installing the previewer's packages")

file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(OUTPUT page.cpp page.html
    COMMAND ${NODE} ${web}/bundle.ts ${CMAKE_CURRENT_BINARY_DIR}
    DEPENDS ${installed} ${web}/bundle.ts ${web_sources} COMMENT "Bundling the previewer")
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

meshsmith_module(preview
    SOURCES ${CMAKE_CURRENT_BINARY_DIR}/page.cpp job.cpp outcome.cpp paths.cpp previews.cpp report.cpp
    USES archive_writer import net)

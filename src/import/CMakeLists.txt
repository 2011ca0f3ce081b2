# The caller's side: it tells formats apart, and runs the reader program.
find_package(ICU REQUIRED COMPONENTS uc)
find_package(LibArchive REQUIRED GLOBAL)
meshsmith_module(import USES mesh/convert os LIBRARIES ICU::uc LibArchive::LibArchive libdeflate::libdeflate_shared)

# The readers are a program of their own, so that a crash is only a refusal, and no service loads their libraries.
find_package(draco CONFIG REQUIRED)
find_library(WEBP_DECODER_LIBRARY webpdecoder REQUIRED)

meshsmith_module(import/reader/archive USES import mesh/formats/opensim)
meshsmith_module(import/reader/sources USES import LIBRARIES ${WEBP_DECODER_LIBRARY})
meshsmith_module(import/reader/repair USES import/reader/sources
    LIBRARIES draco::draco libjpeg-turbo::turbojpeg meshoptimizer::meshoptimizer)
meshsmith_module(import/reader/materials USES import/reader/sources)
meshsmith_module(import/reader/scene USES import/reader/materials LIBRARIES meshoptimizer::meshoptimizer)
meshsmith_module(import/reader/formats USES import/reader/scene
    LIBRARIES libdeflate::libdeflate_shared pugixml::pugixml)
meshsmith_program(meshsmith-importer import/reader
    USES import/reader/archive import/reader/formats import/reader/repair)

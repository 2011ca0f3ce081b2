#pragma once

#include "formats/gltf/document.hpp"
#include "formats/gltf/fields.hpp"

/// The parts of `read_document` that have files of their own.
namespace meshsmith::gltf {

[[nodiscard]] std::vector<ExtensionUse> find_extensions(const Fields& root);

/// Resolves buffers and views, and fills in `accessors` and `images`.
void read_binary_data(const Fields& root, ByteView file, ByteView binary_chunk, Document& document);

}  // namespace meshsmith::gltf

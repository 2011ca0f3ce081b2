#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/image/header.hpp"
#include "mesh/formats/image/j2c_codestream.hpp"
#include "mesh/gate/gate.hpp"

namespace meshsmith::gate {

std::optional<PixelSize> admit_image(ByteView file, const std::string& where, const Policy& policy,
                                     Findings& refusals) {
    const auto size = image::declared_size(file);
    if (size && std::max(size->width, size->height) > policy.max_image_side) {
        report(refusals, {.code = Code::image_too_large,
                          .message = concat("The image is ", size->width, " x ", size->height, "; the limit is ",
                                            grouped(policy.max_image_side), " a side."),
                          .where = where,
                          .found = figure(std::max(size->width, size->height)),
                          .limit = figure(policy.max_image_side),
                          .remedy = "Scale the image down."});
        return std::nullopt;
    }
    const auto fault = size ? image::structural_fault(file) : "its header is damaged";
    if (!fault) return size;
    report(refusals, image::damaged_image(*fault, where));
    return std::nullopt;
}

bool admit_texture(ByteView file, const Policy& policy, Verdict& verdict) {
    if (!image::is_j2c(file)) {
        report(verdict.refusals, image::damaged_image("it is not JPEG 2000", ""));
        return false;
    }
    // A viewer takes a larger one as missing, and it would need gigabytes to decode.
    constexpr std::uint64_t viewers_largest_side = 4096;
    if (!admit_image(file, "", {.max_image_side = std::min(policy.max_image_side, viewers_largest_side)},
                     verdict.refusals))
        return false;
    if (image::read_codestream(file).components > 4)
        report(verdict.warnings,
               {.code = Code::channel_ignored,
                .message =
                    "The texture has a fifth channel, as baked avatar textures do. A PNG holds only the first four."});
    return true;
}

}  // namespace meshsmith::gate

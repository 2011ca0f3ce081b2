#pragma once

#include "base/json_view.hpp"
#include "mesh/model/geometry.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith::protocol {

/// Reads the members of an untrusted JSON object. Each getter gives nothing if its member is absent, null or wrong,
/// and `finish` then reports what was wrong.
class Fields {
public:
    /// `where` is put before each key that a message names, as in "links[2].".
    explicit Fields(JsonView json, std::string where = "");

    [[nodiscard]] JsonView any(std::string_view key);
    [[nodiscard]] std::optional<bool> flag(std::string_view key);
    [[nodiscard]] std::optional<double> number(std::string_view key, double least, double most);
    /// The text may have at most 255 bytes.
    [[nodiscard]] std::optional<std::string> text(std::string_view key);
    [[nodiscard]] std::optional<std::string> id(std::string_view key);
    [[nodiscard]] std::optional<DVec3> vector(std::string_view key, const DVec3& least, const DVec3& most);
    [[nodiscard]] std::optional<DVec3> vector_within(std::string_view key, double longest);
    [[nodiscard]] std::optional<glm::dquat> rotation(std::string_view key);

    void require(std::initializer_list<std::string_view> keys);
    /// Records the fault "KEY must be WANTED."
    void refuse(std::string_view key, std::string_view wanted);
    /// Finishes the reader of a nested object, and records its fault if it has one.
    void include(Fields& nested);

    /// The error is a sentence about a key that no getter asked for, or else about the first fault.
    [[nodiscard]] std::expected<void, std::string> finish();

private:
    void fail(std::string fault);

    JsonView json_;
    std::string where_;
    std::vector<std::string> known_;
    std::string fault_;
};

}  // namespace meshsmith::protocol

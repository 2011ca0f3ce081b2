#pragma once

#include "base/json_view.hpp"
#include "mesh/model/geometry.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith::protocol {

/// Reads the members of an untrusted JSON object. Each gives nothing if it is absent, null or wrong.
class Fields {
public:
    /// `where` comes before a key in a fault, as in "links[2].".
    explicit Fields(JsonView json, std::string where = "");

    [[nodiscard]] JsonView any(std::string_view key);
    [[nodiscard]] std::optional<bool> flag(std::string_view key);
    [[nodiscard]] std::optional<double> number(std::string_view key, double least, double most);
    /// Of at most 255 bytes.
    [[nodiscard]] std::optional<std::string> text(std::string_view key);
    [[nodiscard]] std::optional<std::string> id(std::string_view key);
    [[nodiscard]] std::optional<DVec3> vector(std::string_view key, const DVec3& least, const DVec3& most);
    [[nodiscard]] std::optional<DVec3> vector_within(std::string_view key, double longest);
    [[nodiscard]] std::optional<glm::dquat> rotation(std::string_view key);

    void require(std::initializer_list<std::string_view> keys);
    /// Says that the member must be `wanted`.
    void refuse(std::string_view key, std::string_view wanted);
    /// Takes on the outcome of reading a member's own members.
    void include(Fields& nested);

    /// A sentence on the first thing that was wrong, or on a key that nothing asked for.
    [[nodiscard]] std::expected<void, std::string> finish();

private:
    void fail(std::string fault);

    JsonView json_;
    std::string where_;
    std::vector<std::string> known_;
    std::string fault_;
};

}  // namespace meshsmith::protocol

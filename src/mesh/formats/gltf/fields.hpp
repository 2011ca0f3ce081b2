#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json_view.hpp"
#include "mesh/model/geometry.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::gltf {

inline constexpr std::string_view export_again =
    "The exporter wrote an invalid file. Export it again, with another exporter if this repeats.";

/// Checked reading of one JSON object. A property of the wrong type or out of range is reported as
/// a refusal and read as absent, so reading goes on and finds the next fault too.
class Fields {
public:
    Fields(JsonView object, std::string pointer, std::string_view owner, Findings& refusals);

    [[nodiscard]] JsonView json() const { return object_; }
    [[nodiscard]] bool exists() const { return object_.exists(); }
    [[nodiscard]] bool has(std::string_view key) const { return object_[key].exists(); }
    [[nodiscard]] std::string name() const { return std::string(object_["name"].text().value_or("")); }

    /// Reports each of `keys` that is absent, and says whether all are there.
    bool require(std::initializer_list<std::string_view> keys) const;

    [[nodiscard]] std::optional<bool> boolean(std::string_view key) const;
    [[nodiscard]] std::optional<double> number(std::string_view key) const;
    [[nodiscard]] std::optional<std::uint64_t> whole_number(std::string_view key) const;
    [[nodiscard]] std::optional<std::string_view> text(std::string_view key) const;
    /// Reads a list of exactly `count` numbers. The result is empty if the property is absent or bad.
    [[nodiscard]] std::vector<double> numbers(std::string_view key, std::size_t count) const;

    /// An index into a list of `count` things; `no_index` if it is absent or bad.
    Index index(std::string_view key, std::size_t count) const;
    [[nodiscard]] std::vector<Index> indices(std::string_view key, std::size_t count) const;

    [[nodiscard]] Fields object(std::string_view key) const;
    [[nodiscard]] Fields extension(std::string_view name) const { return object("extensions").object(name); }
    [[nodiscard]] std::vector<JsonView> list(std::string_view key) const;

    /// Calls `read` with each object of the list at `key`, and gathers the results.
    template <typename Read>
    auto read_each(std::string_view key, const Read& read) const {
        std::vector<decltype(read(*this))> results;
        for (const JsonView& json : list(key)) results.push_back(read(item(key, results.size(), json)));
        return results;
    }

    /// The same object, whose faults go to `findings`.
    [[nodiscard]] Fields reporting_to(Findings& findings) const { return {object_, pointer_, owner_, findings}; }

    /// The creator's name for this object or its owner, with a pointer to the object or to `key`.
    [[nodiscard]] std::string where(std::string_view key = {}) const;

    /// Fills in `where`, and the remedy of exporting again, if the refusal has none of its own.
    void refuse(Finding refusal, std::string_view key = {}) const;
    void refuse_value(std::string_view key, std::string_view expected) const;

private:
    [[nodiscard]] Fields item(std::string_view key, std::size_t position, JsonView json) const;
    [[nodiscard]] Index checked_index(JsonView json, std::string_view key, std::size_t count) const;

    JsonView object_;
    std::string pointer_;
    std::string_view owner_;
    Findings* refusals_;
};

}  // namespace meshsmith::gltf

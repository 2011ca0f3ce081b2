#pragma once

#include <filesystem>
#include <map>

#include "os/descriptor.hpp"
#include "server/region/scene/object.hpp"
#include "server/storage/database.hpp"

namespace meshsmith::scene {

/// All but the first await the grid's word.
enum class Whereabouts { here, leaving, arriving, deleted };

struct Record {
    Object object;
    Whereabouts whereabouts = Whereabouts::here;
    std::int64_t turn = 0;  ///< As the grid counts its crossings.
};

/// The scene's database. A change is durable when it returns. Failures are thrown as `storage::Outage`.
class Store {
public:
    /// The folder is this process's alone until the store goes.
    explicit Store(const std::filesystem::path& folder);

    [[nodiscard]] std::vector<Record> load_objects();
    void save(const Record& record);
    void save_states(const std::map<std::string, physics::BodyState>& states);
    void erase(std::string_view id);

    /// Keys, each with its JSON.
    [[nodiscard]] storage::Rows load_dossiers();
    void save_dossier(std::string_view key, std::string_view json);
    void erase_dossiers(const std::vector<std::string>& keys);

    /// The name of the region whose objects these are. While there are none, it becomes `name`.
    [[nodiscard]] std::string settle_region(std::string_view name);

private:
    void change(const std::string& statement, const std::vector<storage::Values>& rows);

    os::Descriptor lock_;
    storage::Database database_;
};

}  // namespace meshsmith::scene

#include <sys/stat.h>

#include "import/fixtures.hpp"
#include "import/reader/sources/download.hpp"
#include "import/reader/sources/images.hpp"
#include "import/reader/sources/side_files.hpp"
#include "import/zips.hpp"

namespace meshsmith::testing {
namespace {

namespace fs = std::filesystem;
using import::decode_image;
using import::SideFiles;

/// Each file holds its own path, so the content says which was chosen.
void write_files(const Scratch& scratch, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) scratch.write(name, bytes_of(name));
}

std::string found(SideFiles& sides, std::string_view reference) {
    const auto file = sides.find(reference);
    return file ? std::string(text_of(file->bytes)) : file.error();
}

TEST(SideFiles, FindsFilesAsPeopleShipThem) {
    const Scratch scratch;
    write_files(scratch, {"a/wood.png", "b/wood.png", "wood.png", "a/iron.png", "textures/iron.png", "a/skin.png",
                          "chair.fbm/skin.png", "maps/y/Red Oak.PNG", "a%20b.png", "a b.png", "caf\xc3\xa9.png",
                          "\xc4pfel.png", "ne\xcc\x81.png", "brick.tga", "data.png"});
    SideFiles sides(scratch.path("chair.fbx"), {});
    for (const auto& [reference, expected] :
         std::vector<std::pair<std::string, std::string>>{{".\\b\\wood.png", "b/wood.png"},
                                                          {"C:\\Users\\me\\B\\WOOD.png", "b/wood.png"},
                                                          {"/home/me/wood.png", "wood.png"},
                                                          {"D:iron.png", "textures/iron.png"},
                                                          {"../gone/skin.png", "chair.fbm/skin.png"},
                                                          {"file:///C:/art/red%20oak.png", "maps/y/Red Oak.PNG"},
                                                          {"\"red oak.png\"", "maps/y/Red Oak.PNG"},
                                                          {"a%20b.png", "a%20b.png"},
                                                          {"CAF\xc9.png", "caf\xc3\xa9.png"},
                                                          {"\xc3\xa4pfel.png", "\xc4pfel.png"},
                                                          {"n\xc3\xa9.png", "ne\xcc\x81.png"},
                                                          {"brick.dds", "brick.tga"},
                                                          {"data.bin", "it was not found"},
                                                          {"a", "it was not found"},
                                                          {"", "it was not found"}})
        EXPECT_EQ(found(sides, reference), expected) << reference;
    EXPECT_EQ(std::ranges::count(sides.used(), "b/wood.png"), 1);
    EXPECT_EQ(sides.beside("WOOD.PNG").value().path, "wood.png");
    EXPECT_FALSE(sides.beside("iron.png"));
}

TEST(SideFiles, ANameInAnUnknownCodePageIsFoundByItsAsciiPartsIfTheyTell) {
    const Scratch scratch;
    write_files(scratch, {"木1.png", "石2.png", "дуб.jpg", "ель.jpg", "Сосна.tga"});
    SideFiles sides(scratch.path("chair.obj"), {});
    EXPECT_EQ(found(sides,
                    "\x96\xd8"
                    "1.png"),
              "木1.png");
    EXPECT_EQ(found(sides,
                    "\x83\x41"
                    "2.png"),
              "石2.png");                                                   // The letter's second byte looks like an A.
    EXPECT_THAT(found(sides, "\xe4\xf3\xe1.jpg"), HasSubstr("not UTF-8"));  // It could be either.
    EXPECT_EQ(found(sides, "СОСНА.TGA"), "Сосна.tga");
}

TEST(SideFiles, ReadsOnlyRegularFilesUnderItsFolders) {
    const Scratch scratch;
    // The second folder's name starts with the first's, which a comparison of text would let through.
    write_files(scratch, {"model/own.png", "model-maps/x.png"});
    fs::create_symlink("../model-maps/x.png", scratch.path("model/link.png"));
    fs::create_symlink("own.png", scratch.path("model/alias.png"));
    fs::create_directory_symlink("../model-maps", scratch.path("model/maps"));
    ASSERT_EQ(mkfifo(scratch.path("model/pipe.png").c_str(), 0600), 0);

    SideFiles sides(scratch.path("model/chair.obj"), {});
    for (const std::string& reference :
         std::vector<std::string>{"../model-maps/x.png", "link.png", "maps/x.png", scratch.path("model-maps/x.png")})
        EXPECT_THAT(found(sides, reference), HasSubstr("--textures DIR")) << reference;
    EXPECT_EQ(found(sides, "pipe.png"), "it was not found");
    EXPECT_FALSE(sides.beside("link.png"));
    EXPECT_EQ(found(sides, "alias.png"), "model/own.png");

    SideFiles allowed(scratch.path("model/chair.obj"), {scratch.path("model-maps")});
    EXPECT_EQ(found(allowed, "../model-maps/x.png"), "model-maps/x.png");
}

/// Each file passes for an image, and ends in its own path.
void write_images(const Scratch& scratch, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) scratch.write(name, bytes_of(concat("GIF89a ", name)));
}

TEST(SideFiles, ImagesAreFoundInTheOtherFoldersOfTheSameDownload) {
    const Scratch scratch;
    write_images(scratch,
                 {"sofa/materials/textures/a.png", "sofa/skins/b.png", "sofa/textures/c.png", "sofa/notes.txt"});
    write_files(scratch, {"sofa/meshes/sofa.dae", "sofa/textures/key.png"});
    SideFiles sides(scratch.path("sofa/meshes/sofa.dae"), {});
    for (const char* reference : {"../materials/textures/a.png", "model://couch/materials/textures/a.png", "A.png"})
        EXPECT_EQ(found(sides, reference), "GIF89a sofa/materials/textures/a.png") << reference;
    EXPECT_EQ(found(sides, "package://couch/skins/b.png"), "GIF89a sofa/skins/b.png");
    EXPECT_EQ(found(sides, "C:\\art\\c.png"), "GIF89a sofa/textures/c.png");
    EXPECT_EQ(found(sides, "b.png"), "it was not found");
    for (const char* no_image : {"../notes.txt", "../textures/key.png"})
        EXPECT_EQ(found(sides, no_image), import::outside_the_folders);
}

TEST(SideFiles, AStrangersModelReachesNoPrivatePicture) {
    const Scratch scratch;
    write_images(scratch, {"Pictures/me.jpg", "Downloads/holiday/beach.jpg", "Downloads/table/textures/wood.png",
                           "Downloads/table_textures/iron.png", "Downloads/textures/own.png", "Downloads/scan.png"});
    write_files(scratch, {"Downloads/chair/chair.obj", "Downloads/source/chair.obj"});
    for (const char* model : {"Downloads/chair.obj", "Downloads/chair/chair.obj", "Downloads/source/chair.obj"}) {
        SideFiles sides(scratch.path(model), {});
        for (const std::string& reference :
             std::vector<std::string>{"../Pictures/me.jpg", "../../Pictures/me.jpg", scratch.path("Pictures/me.jpg"),
                                      "me.jpg", "beach.jpg", "beach.png", "textures/wood.png", "iron.png"})
            EXPECT_THAT(found(sides, reference), Not(HasSubstr("GIF89a"))) << model << " " << reference;
    }
    // A zip that is unpacked straight into Downloads leaves its two folders there.
    SideFiles sides(scratch.path("Downloads/source/chair.obj"), {});
    EXPECT_EQ(found(sides, "own.png"), "GIF89a Downloads/textures/own.png");
    for (const char* reference : {"../holiday/beach.jpg", "../scan.png"})
        EXPECT_EQ(found(sides, reference), import::outside_the_folders);
}

TEST(SideFiles, NothingAmongTheUsersOwnFilesIsMatchedByChance) {
    const Scratch scratch;
    write_images(scratch, {"Downloads/护照.png", "Downloads/Holiday/photo.png"});
    SideFiles sides(scratch.path("Downloads/chair.obj"), {});
    for (const char* reference : {"\xc4\xbe\xce\xc6.png", R"(C:\Users\bob\Holiday\photo.png)"})
        EXPECT_THAT(found(sides, reference), Not(HasSubstr("GIF89a"))) << reference;
    EXPECT_THAT(found(sides, "holiday/PHOTO.png"), HasSubstr("GIF89a"));
}

TEST(SideFiles, AnotherFolderOfImagesIsReachedByItsPath) {
    const Scratch scratch;
    write_images(scratch, {"a/Chair Textures/b.png", "a/images/c.png"});
    write_files(scratch, {"a/Chair OBJ/m.obj", "a/model/m.obj"});
    SideFiles named(scratch.path("a/Chair OBJ/m.obj"), {});
    EXPECT_THAT(found(named, "../Chair Textures/b.png"), HasSubstr("GIF89a"));
    EXPECT_EQ(found(named, "b.png"), "it was not found");
    SideFiles part(scratch.path("a/model/m.obj"), {});
    EXPECT_THAT(found(part, "c.png"), HasSubstr("GIF89a"));
}

TEST(SideFiles, ABackslashInsideAShiftJisLetterPartsNoFolders) {
    const Scratch scratch;
    write_files(scratch, {"tex/表1.png", "1.png"});
    SideFiles sides(scratch.path("chair.obj"), {});
    EXPECT_EQ(found(sides, concat("tex\\\x95\x5c", "1.png")), "tex/表1.png");
}

TEST(Download, ZipsInsideEachOtherShareOneBudget) {
    const Scratch scratch;
    const std::string inner = zip_of({{"a", std::string(1000, 'a')}, {"b", ""}});
    const std::string outer = scratch.write("outer.zip", bytes_of(zip_of({{"1.zip", inner}, {"2.zip", inner}})));
    EXPECT_TRUE(import::Download::open(outer, {.entries = 6}));
    EXPECT_FALSE(import::Download::open(outer, {.entries = 5}));
    EXPECT_FALSE(import::Download::open(outer, {.entry_bytes = 1000}));

    auto download = import::Download::open(outer, {.inflated_bytes = 2 * inner.size() + 1999}).value();
    EXPECT_EQ(download.read("1.zip/a").value().size(), 1000);
    EXPECT_EQ(download.read("2.zip/a").error().refusals.at(0).code, Code::archive_too_large);
}

TEST(SideFiles, ABareNameIsInTheCurrentFolder) {
    const Scratch scratch;
    write_files(scratch, {"textures/x.png"});
    const fs::path before = fs::current_path();
    fs::current_path(scratch.path());
    SideFiles sides("chair.obj", {});
    fs::current_path(before);
    EXPECT_EQ(found(sides, "x.png"), "textures/x.png");
}

constexpr Texel red{255, 0, 0, 255};
constexpr Texel green{0, 255, 0, 255};
constexpr Texel blue{0, 0, 255, 255};
constexpr Texel white{255, 255, 255, 255};

/// Two pixels by two. One with a palette has red and blue in it.
Bytes tga(std::uint8_t type, std::uint8_t bits, std::uint8_t descriptor, const Bytes& pixels) {
    Bytes file{0, 0, type, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, bits, descriptor};
    if (type % 8 == 1) {
        file[1] = 1;
        file[5] = 2;
        file[7] = 24;
        append(file, Bytes{0, 0, 255, 255, 0, 0});
    }
    append(file, pixels);
    return file;
}

/// Two pixels wide.
Bytes bmp(int height, int bits, int compression, const std::vector<int>& table, const Bytes& pixels) {
    Bytes file{'B', 'M'};
    const int entries = static_cast<int>(table.size());
    for (const int word : {0, 0, 54 + 4 * entries, 40, 2, height, bits << 16 | 1, compression, 0, 0, 0, entries, 0})
        append_little(file, word);
    append(file, bytes_of(table));
    append(file, pixels);
    return file;
}

TEST(ImportedImages, DecodeAndAreRefusedWhenCutShort) {
    const Bytes four{0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255};
    const std::vector<int> palette{0xff0000, 0x0000ff};
    const std::vector<std::pair<Bytes, std::vector<Texel>>> cases{
        {tga(2, 24, 0x20, four), {red, green, blue, white}},
        {tga(2, 24, 0x00, four), {blue, white, red, green}},
        {tga(2, 24, 0x30, four), {green, red, white, blue}},
        {tga(2, 24, 0x10, four), {white, blue, green, red}},
        {tga(2, 16, 0x20, {0, 0x7c, 0xe0, 3, 0x1f, 0, 0xff, 0xff}), {red, green, blue, white}},
        {tga(9, 8, 0x20, {0x82, 1, 0, 0}), {blue, blue, blue, red}},
        {tga(11, 8, 0, {0x83, 255}), std::vector(4, white)},
        {tga(10, 32, 8, {0x83, 0, 0, 255, 0}), std::vector(4, red)},
        {tga(10, 32, 0, {0x83, 0, 0, 255, 9}), std::vector(4, Texel{255, 0, 0, 9})},
        {bmp(2, 24, 0, {}, {0, 0, 255, 0, 255, 0, 0, 0, 255, 0, 0, 255, 255, 255, 0, 0}), {blue, white, red, green}},
        {bmp(-2, 1, 0, palette, {0x40, 0, 0, 0, 0xc0, 0, 0, 0}), {red, blue, blue, blue}},
        {bmp(1, 16, 3, {0xf800, 0x7e0, 0x1f}, {0, 0xf8, 0xe0, 7}), {red, green}},
        {bmp(1, 32, 0, {}, {0, 0, 255, 0, 255, 0, 0, 0}), {red, blue}},
        {bmp(2, 8, 1, palette, {2, 1, 0, 0, 1, 0, 1, 1, 0, 1}), {red, blue, blue, blue}},
        {bmp(1, 4, 2, palette, {2, 0x10, 0, 1}), {blue, red}},
        {{82, 73, 70, 70, 32, 0,  0,  0,   87, 69,  66, 80,  86,  80, 56, 76,  19,  0,   0, 0,
          47, 1,  0,  0,  16, 15, 16, 251, 63, 255, 15, 252, 143, 10, 21, 136, 232, 127, 0, 0},
         {red, {0, 0, 255, 128}}}};
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const auto& [file, texels] = cases[i];
        EXPECT_EQ(decode_image(file).value_or(Picture{}).texels, texels) << "case " << i;
        for (std::size_t size = 0; size < file.size(); ++size)
            EXPECT_FALSE(decode_image(Bytes(file.data(), file.data() + size))) << "case " << i << " at " << size;
    }
}

void add_words(Bytes& file, std::initializer_list<std::size_t> words) {
    for (const std::size_t word : words) append_little(file, static_cast<std::uint32_t>(word));
}

/// One pixel. `alpha` is 1 if it is premultiplied and 2 if it is not. A palette's second entry is red.
Bytes tiff(std::size_t photometric, std::size_t bits, const Bytes& pixel, std::size_t alpha = 0) {
    std::vector<std::pair<std::size_t, std::size_t>> tags{{256, 1},           {257, 1}, {258, bits},
                                                          {262, photometric}, {273, 8}, {277, pixel.size() * 8 / bits},
                                                          {279, pixel.size()}};
    if (photometric == 3) tags.emplace_back(320, 16);
    if (alpha != 0) tags.emplace_back(338, alpha);
    Bytes file{'I', 'I', 42, 0};
    add_words(file, {2000});
    append(file, pixel);
    file.resize(2000);
    file[18] = file[19] = 255;
    append_little(file, static_cast<std::uint16_t>(tags.size()));
    for (const auto& [tag, value] : tags) add_words(file, {3 << 16 | tag, tag == 320 ? 768U : 1U, value});
    add_words(file, {0});
    return file;
}

/// One pixel, whose channels are in the order of their names.
Bytes exr(std::string_view names, const std::vector<float>& values) {
    Bytes file{0x76, 0x2f, 0x31, 1, 2, 0, 0, 0};
    Bytes channels;
    for (const char name : names) {
        append(channels, Bytes{static_cast<std::uint8_t>(name), 0});
        add_words(channels, {2, 0, 1, 1});
    }
    channels.push_back(0);
    const Bytes one{0, 0, 0x80, 0x3f};
    for (const auto& [name, type, value] :
         std::vector<std::tuple<std::string, std::string, Bytes>>{{"channels", "chlist", channels},
                                                                  {"compression", "compression", Bytes(1)},
                                                                  {"dataWindow", "box2i", Bytes(16)},
                                                                  {"displayWindow", "box2i", Bytes(16)},
                                                                  {"lineOrder", "lineOrder", Bytes(1)},
                                                                  {"pixelAspectRatio", "float", one},
                                                                  {"screenWindowCenter", "v2f", Bytes(8)},
                                                                  {"screenWindowWidth", "float", one}}) {
        append(file, bytes_of(concat(name, std::string(1, '\0'), type, std::string(1, '\0'))));
        add_words(file, {value.size()});
        append(file, value);
    }
    file.push_back(0);
    add_words(file, {file.size() + 8, 0, 0, 4 * values.size()});
    append(file, bytes_of(values));
    return file;
}

/// One block of four pixels by four.
Bytes dds(std::string_view compression, const Bytes& block) {
    Bytes file{'D', 'D', 'S', ' '};
    add_words(file, {124, 0x81007, 4, 4, block.size()});
    file.resize(76);
    add_words(file, {32, 4});
    append(file, bytes_of(compression));
    file.resize(108);
    add_words(file, {0x1000, 0, 0, 0, 0});
    append(file, block);
    return file;
}

/// One pixel, without layers.
Bytes psd(std::uint8_t mode, const Bytes& pixel) {
    Bytes file{'8', 'B', 'P', 'S', 0, 1, 0, 0, 0, 0, 0, 0,   0, static_cast<std::uint8_t>(pixel.size()),
               0,   0,   0,   1,   0, 0, 0, 1, 0, 8, 0, mode};
    file.resize(40);
    append(file, pixel);
    return file;
}

TEST(ImportedImages, AGifKeepsItsClearColour) {
    // Of its two pixels, the first has the colour that is marked as clear.
    Bytes gif{'G', 'I', 'F', '8', '9', 'a', 2, 0, 1, 0, 0x80, 0, 0, 0, 0, 0, 255, 0, 0};
    append(gif, Bytes{'!', 0xf9, 4, 1, 0, 0, 0, 0});
    append(gif, Bytes{',', 0, 0, 0, 0, 2, 0, 1, 0, 0, 2, 2, 0x44, 0x0a, 0, ';'});
    EXPECT_THAT(decode_image(gif).value().texels, ElementsAre(Texel{}, red));
}

TEST(ImportedImages, EachKindOfPixelBecomesStraightSrgb) {
    Bytes typeless_bc1;
    add_words(typeless_bc1, {70, 3, 0, 1, 0, 0xf800, 0});
    const std::vector<std::pair<Bytes, Texel>> cases{
        {tiff(2, 16, {0, 0x80, 0, 0, 255, 255}), {128, 0, 255, 255}},
        {tiff(1, 8, {70}), {70, 70, 70, 255}},
        {tiff(1, 8, {70, 9}, 2), {70, 70, 70, 9}},
        {tiff(3, 8, {1}), red},
        {tiff(5, 8, {0, 255, 255, 0}), red},
        {tiff(2, 8, {200, 100, 0, 51}, 2), {200, 100, 0, 51}},
        {tiff(2, 8, {40, 20, 0, 51}, 1), {200, 100, 0, 51}},
        {tiff(2, 8, {200, 100, 0, 0}, 2), {200, 100, 0, 255}},
        {exr("BGR", {0, 0.5F, 7}), {255, 188, 0, 255}},
        {exr("ABGR", {0.2F, 0, 0.1F, 0.2F}), {255, 188, 0, 51}},
        {exr("Y", {0.5F}), {188, 188, 188, 255}},
        {dds("DXT1", {0, 0xf8, 0, 0, 0, 0, 0, 0}), red},
        {dds("ATI2", {204, 204, 0, 0, 0, 0, 0, 0, 128, 128, 0, 0, 0, 0, 0, 0}), {204, 128, 229, 255}},
        {dds("DX10", typeless_bc1), red},
        {tga(3, 16, 8, {70, 9, 70, 9, 70, 9, 70, 9}), {70, 70, 70, 9}},
        {psd(3, {10, 20, 30}), {10, 20, 30, 255}},
        {psd(1, {70}), {70, 70, 70, 255}},
        {psd(4, {255, 0, 0, 255}), red}};
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const auto picture = decode_image(cases[i].first);
        EXPECT_EQ(picture ? picture->texels.at(0) : Texel{}, cases[i].second) << "case " << i;
    }
    EXPECT_EQ(decode_image(exr("BGR", {1, 0.5F, 0.5F}), import::ImageContent::data).value().texels.at(0),
              (Texel{128, 128, 255, 255}));
}

TEST(ImportedImages, AFloatingPointMapOfNormalsKeepsItsValues) {
    const Scratch scratch;
    const Bytes file = exr("BGR", {1, 0.5F, 0.5F});
    scratch.write("n.exr", file);
    scratch.write("m.mtl", bytes_of("newmtl a\nnorm n.exr\n"));
    const Import result = run_import(
        scratch.write("m.obj", bytes_of("mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 2 1\nvt 0 0\nf 1/1 2/1 3/1\n")));
    const ByteView png = ByteView(result.glb).subspan(text_of(result.glb).find("\x89PNG"));
    EXPECT_EQ(decode_image(png).value().texels.at(0), (Texel{128, 128, 255, 255}));
}

TEST(ImportedImages, ErrorsSayWhy) {
    EXPECT_THAT(decode_image(tga(1, 8, 0, {0, 1, 2, 0})).error(), HasSubstr("damaged"));
    EXPECT_THAT(decode_image(bmp(20'000, 24, 0, {}, {})).error(), HasSubstr("16,384"));
    EXPECT_THAT(decode_image(bytes_of("\xabKTX 20 and more")).error(), HasSubstr("KTX2"));
    EXPECT_EQ(import::image_format(bytes_of("Nothing but some words of text.")), "");
}

}  // namespace
}  // namespace meshsmith::testing

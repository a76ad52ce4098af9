#include "common/files.hpp"

#include <vector>

#include "common/line_reader.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folder.hpp"

namespace fabricheck::test {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& bytes) {
  const Folder folder;
  folder.write("text", bytes);
  LineReader reader(folder.path("text"));
  Lines lines;
  for (std::string_view line; reader.next(line);) lines.emplace_back(line);
  return lines;
}

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit / 256 : unit % 256);
    bytes += static_cast<char>(big_endian ? unit % 256 : unit / 256);
  }
  return bytes;
}

TEST(LineReader, TakesEveryKindOfLineEnd) {
  EXPECT_EQ(lines_of("a\nb\r\nc\r\rd"), (Lines{"a", "b", "c", "", "d"}));
  EXPECT_EQ(lines_of("a\n"), Lines{"a"});
  EXPECT_EQ(lines_of(""), Lines{});
}

TEST(LineReader, GivesUtf8WhateverTheEncoding) {
  const Lines expected{"1\u00b5s", "\u20ac\U0001f600"};
  EXPECT_EQ(lines_of("\ufeff1\u00b5s\n\u20ac\U0001f600"), expected);
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(lines_of(utf16_bytes(u"\ufeff1\u00b5s\r\n\u20ac\U0001f600", big_endian)), expected);
    EXPECT_TRUE(
        fails_with(Status::bad_input, "save it as UTF-8", [&] { lines_of(utf16_bytes(u"no mark", big_endian)); }));
  }
}

// The file is read in blocks of 64 KiB.
TEST(LineReader, JoinsWhatABlockBoundarySplits) {
  for (std::size_t length = 65533; length <= 65537; ++length) {
    const std::string first(length, 'x');
    EXPECT_TRUE(lines_of(first + "\r\nb") == (Lines{first, "b"})) << length;
  }
  EXPECT_TRUE(lines_of(utf16_bytes(u"\ufeff" + std::u16string(32766, u'x') + u"\U0001f600", false)) ==
              Lines{std::string(32766, 'x') + "\U0001f600"});
}

TEST(LineReader, KnowsItsPlace) {
  LineReader reader("log", "a\nb");
  std::string_view line;
  ASSERT_TRUE(reader.next(line));
  EXPECT_TRUE(reader.line_was_ended());
  reader.unread();
  ASSERT_TRUE(reader.next(line));
  EXPECT_EQ(line, "a");
  ASSERT_TRUE(reader.next(line));
  EXPECT_EQ(reader.place(), "log:2");
  EXPECT_FALSE(reader.line_was_ended());
  EXPECT_FALSE(reader.next(line));
}

TEST(LineReader, RefusesWhatIsNoText) {
  EXPECT_TRUE(fails_with(Status::bad_input, ":2: this is not a text", [] { lines_of(std::string("ab\nc\0d", 6)); }));
  const Folder folder;
  EXPECT_TRUE(fails_with(Status::bad_input, "absent", [&] { const LineReader reader(folder.path("absent")); }));
}

TEST(OutputFile, LeavesTheOldFileIntactWithoutACommit) {
  const Folder folder;
  folder.write("out", "old");
  {
    OutputFile file(folder.path("out"));
    file.write("new");
    file.flush();
    EXPECT_EQ(folder.read("out"), "old");
  }
  EXPECT_EQ(folder.read("out"), "old");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(OutputFile, CommitReplacesTheContentsAndKeepsLinkAndPermissions) {
  namespace fs = std::filesystem;
  const Folder folder;
  const fs::perms permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  folder.write("out", "old and longer");
  fs::permissions(folder.path("out"), permissions);
  fs::create_symlink("out", folder.path("link"));

  OutputFile file(folder.path("link"));
  file.write("new");
  file.commit();
  EXPECT_EQ(folder.read("out"), "new");
  EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  EXPECT_EQ(fs::status(folder.path("out")).permissions(), permissions);
  EXPECT_EQ(folder.file_count(), 2);
}

TEST(OutputFile, RefusesABadPathBeforeAnyWork) {
  const Folder folder;
  EXPECT_TRUE(fails_with(Status::bad_input, "folder", [&] { const OutputFile file(folder.path(".")); }));
  EXPECT_TRUE(fails_with(Status::bad_input, "absent/out", [&] { const OutputFile file(folder.path("absent/out")); }));
}

}  // namespace
}  // namespace fabricheck::test

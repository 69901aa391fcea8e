#include <gtest/gtest.h>

#include "comm/world.hpp"

int main(int argc, char** argv) {
  const halocline::MpiSession session;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}

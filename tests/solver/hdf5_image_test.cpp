#include "solver/io/hdf5.hpp"
#include "tests/support/image_test.hpp"

namespace halocline {
namespace {

class Hdf5ImageTest : public ImageTest {
 protected:
  Hdf5ImageTest() { dataset = ":/scan/labels"; }

  /// The dataset is compressed if it has a `chunk`, and left unwritten if there are no `values`.
  void write_hdf5(const std::vector<hsize_t>& shape, hid_t type, const std::string& values,
                  const std::vector<hsize_t>& chunk = {}, hsize_t user_block = 0) const {
    const Hdf5Id creation(H5Pcreate(H5P_FILE_CREATE));
    H5Pset_userblock(creation.get(), user_block);
    const Hdf5Id file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.get(), H5P_DEFAULT));
    const Hdf5Id group(H5Gcreate2(file.get(), "scan", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    const Hdf5Id space(H5Screate_simple(shape.size(), shape.data(), nullptr));
    const Hdf5Id layout(H5Pcreate(H5P_DATASET_CREATE));
    if (!chunk.empty()) {
      H5Pset_chunk(layout.get(), chunk.size(), chunk.data());
      H5Pset_deflate(layout.get(), 1);
    }
    const Hdf5Id data(H5Dcreate2(group.get(), "labels", type, space.get(), H5P_DEFAULT, layout.get(), H5P_DEFAULT));
    if (!values.empty()) H5Dwrite(data.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    H5Lcreate_soft("/scan/labels", file.get(), "alias", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_soft("/nowhere", file.get(), "dangling", H5P_DEFAULT, H5P_DEFAULT);
  }

  const std::vector<hsize_t> extents{volume.begin(), volume.end()};
  const Labels labels = random_labels(volume);
  const std::string bytes = stored_as<std::uint8_t>(labels);
};

TEST_F(Hdf5ImageTest, EveryTypeIsReadInEitherByteOrder) {
  for_each_type([&]<class Sample>(Sample, const Labels& values) {
    const hid_t integer = std::is_signed_v<Sample> ? H5T_STD_I8LE : H5T_STD_U8LE;
    const hid_t real = sizeof(Sample) == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
    const Hdf5Id type(H5Tcopy(std::is_integral_v<Sample> ? integer : real));
    H5Tset_precision(type.get(), 8 * sizeof(Sample));
    for (const H5T_order_t order : {H5T_ORDER_LE, H5T_ORDER_BE}) {
      H5Tset_order(type.get(), order);
      write_hdf5(extents, type.get(), stored_as<Sample>(values, order == H5T_ORDER_BE));
      expect_image(volume, values);
    }
  });
}

TEST_F(Hdf5ImageTest, BooleansOfH5pyAreRead) {
  const Hdf5Id type(H5Tenum_create(H5T_NATIVE_INT8));
  H5Tenum_insert(type.get(), "FALSE", "\0");
  H5Tenum_insert(type.get(), "TRUE", "\1");
  write_hdf5({2, 2}, type.get(), stored_as<std::uint8_t>({0, 1, 255, 0}));
  expect_image({2, 2}, {0, 1, 1, 0});
}

TEST_F(Hdf5ImageTest, CompressedChunksAreReadWithOuterAxesDropped) {
  write_hdf5({1, 5, 21, 70, 1}, H5T_STD_U8LE, bytes, {1, 3, 8, 16, 1});
  expect_image(volume, labels);
}

TEST_F(Hdf5ImageTest, UserBlocksAndColonsInNamesAreNoObstacle) {
  path = folder / "12:30.mat";
  write_hdf5(extents, H5T_STD_U8LE, bytes, {}, 1024);
  expect_image(volume, labels);
  dataset = ":alias";
  expect_image(volume, labels);
}

TEST_F(Hdf5ImageTest, DatasetsAreListedUnlessOneIsNamed) {
  write_hdf5(extents, H5T_STD_U8LE, bytes);
  for (const char* name : {"", ":", ":/", ":/scan", ":/scan/label", ":/no/labels", ":/dangling"}) {
    dataset = name;
    expect_refused("The file has /alias, /scan/labels");
  }
}

TEST_F(Hdf5ImageTest, WrongShapesTypesAndValuesAreRefused) {
  write_hdf5({4}, H5T_STD_U8LE, "1234");
  expect_refused("two or three axes");
  write_hdf5({4, 0}, H5T_STD_U8LE, "");
  expect_refused("empty");
  write_hdf5({2, hsize_t{1} << 32, 2}, H5T_STD_U8LE, "", {1, 1, 1});
  expect_refused("too large");
  write_hdf5({2, 2}, H5T_C_S1, "abcd");
  expect_refused("cannot be read as labels");
  write_hdf5({2, 2}, H5T_IEEE_F64LE, stored_as<double, double>({0, 1, 2, 2.5}));
  expect_refused("holds the value 2.5");
}

TEST_F(Hdf5ImageTest, DamageIsRefused) {
  write_hdf5(extents, H5T_STD_U8LE, bytes, extents);
  std::string file = contents();
  file[file.size() - bytes.size() / 2] ^= 1;
  write(file);
  expect_refused("could not read /scan/labels");
  expect_every_truncation_refused(97);
}

}  // namespace
}  // namespace halocline

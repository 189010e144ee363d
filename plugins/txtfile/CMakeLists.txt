datax_add_module(txtfilereader plugin/reader SOURCES reader.cc LIBRARIES datax_files)
datax_add_module(txtfilewriter plugin/writer SOURCES writer.cc LIBRARIES datax_files)

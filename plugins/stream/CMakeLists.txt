datax_add_module(streamreader plugin/reader SOURCES stream_reader.cc generated_column.cc)
datax_add_module(streamwriter plugin/writer SOURCES stream_writer.cc line_output.cc)

# An ordinary Makefile that knows nothing of btprof. It builds GoogleTest and three of its samples,
# from Debian's `googletest` package, into the current folder.

GOOGLETEST ?= /usr/src/googletest/googletest
CXXFLAGS = -g -I$(GOOGLETEST)/include -I$(GOOGLETEST)
VPATH = $(GOOGLETEST)/src $(GOOGLETEST)/samples

LIBRARY = gtest gtest-assertion-result gtest-death-test gtest-filepath gtest-matchers gtest-port \
	gtest-printers gtest-test-part gtest-typed-test gtest_main
SAMPLES = sample6_unittest sample7_unittest sample8_unittest

samples: $(addsuffix .o,$(LIBRARY) $(SAMPLES))
	$(CXX) -o $@ $^ -pthread

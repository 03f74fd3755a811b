// A program is a stream of records. Each is this header, with its body in the bits above it, and is
// padded with 0 to whole words of the program. A command is one record, or several of one queue.

// What a record's body is, and which queue it joins.
typedef enum logic [3:0] {
  OPCODE_LOAD_INPUT = 1,        // a train into the input buffer; queue 0
  OPCODE_LOAD_WEIGHT = 2,       // a train into the weight buffer; queue 1
  OPCODE_LOAD_ACCUMULATOR = 3,  // a train into the accumulators; queue 2
  OPCODE_PRODUCT = 4,           // a product; queue 3
  OPCODE_REQUANTISE = 5,        // a requantise; queue 4
  OPCODE_SWEEP = 6,             // a sweep, without the steps that it does not use; queue 4
  OPCODE_ROWS = 7,              // a rows; queue 4
  OPCODE_STORE = 8              // a train from the accumulators, to memory or the input buffer; queue 5
} opcode_t;

// The format of the stream.
typedef enum logic [2:0] {
  VERSION_CURRENT = 1  // this one
} version_code_t;

typedef struct packed {
  logic [15:0]   after5;
  logic [15:0]   after4;
  logic [15:0]   after3;
  logic [15:0]   after2;
  logic [15:0]   after1;
  logic [15:0]   after0;   // it starts once so many commands of each queue have finished, modulo 2^16
  logic [23:0]   stage;    // whose work it is; only the trace port shows it
  logic [15:0]   serial;   // the command's place in the program, modulo 2^16
  logic [7:0]    check;    // makes the XOR of the record's bytes the low byte of the core's signature
  logic [7:0]    words;    // that the record takes
  version_code_t version;
  logic          last;     // of its command
  opcode_t       opcode;
} header_t;

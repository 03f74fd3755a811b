// The core's registers, each of 32 bits.

// Their addresses. Any other is answered with SLVERR.
typedef enum logic [7:0] {
  REGISTER_VERSION = 0,         // read: that of the stream which it runs
  REGISTER_SIGNATURE = 4,       // read: a hash of its sizes, which must be the manifest's
  REGISTER_CONTROL = 8,         // write: bit 0 starts a program; bit 1 clears the interrupt
  REGISTER_STATUS = 12,         // read: bit 0 busy, bit 1 done, bit 2 failed, bit 3 the interrupt
  REGISTER_ERROR = 16,          // read: why it failed
  REGISTER_ERROR_AT = 20,       // read: the offset in the program of the last record that it looked at
  REGISTER_BASE_LOW = 24,       // where the image lies in memory; a multiple of 4 KiB
  REGISTER_BASE_HIGH = 28,      // bits 32 to 39 of that
  REGISTER_PROGRAM_LOW = 32,    // where the program lies in the image; a multiple of 4 KiB
  REGISTER_PROGRAM_HIGH = 36,   // bits 32 to 39 of that
  REGISTER_PROGRAM_BYTES = 40,  // its size
  REGISTER_COUNTERS = 128       // read: counter i has its low half at 128 + 8 i, and then its high half
} register_code_t;

// Each counts cycles since the start. The first seven are the causes, of which each cycle has one.
typedef enum logic [3:0] {
  COUNTER_COMPUTE,      // the engine issues
  COUNTER_WEIGHT_LOAD,  // it waits for a pass's weights to enter its arrays
  COUNTER_FILL_DRAIN,   // its pipeline fills or drains
  COUNTER_TRANSPOSE,    // it waits, in the end, for the transposer
  COUNTER_DRAM,         // for memory
  COUNTER_VECTOR,       // for the vector unit
  COUNTER_CONTROL,      // for a command to be fetched or started
  COUNTER_CYCLES,       // all of them
  COUNTER_ENGINE_BUSY,  // the engine has a command
  COUNTER_VECTOR_BUSY   // the vector unit has one
} counter_code_t;

// The first thing that went wrong.
typedef enum logic [3:0] {
  FAULT_NONE,
  FAULT_VERSION,    // a record is of another version
  FAULT_OPCODE,     // there is no such opcode
  FAULT_LENGTH,     // a record's `words` do not suit its opcode
  FAULT_CHECK,      // a record is damaged, or was compiled for another core
  FAULT_TRUNCATED,  // the program ends within a command
  FAULT_DEADLOCK,   // commands wait for others that will never finish
  FAULT_FETCH,      // memory answered a read of the program with an error
  FAULT_READ,       // or another read
  FAULT_WRITE       // or a write
} fault_code_t;

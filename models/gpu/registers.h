/* The GPU's registers: 32 bits each, little-endian, at these byte offsets. Plain, freestanding C. */
#ifndef DTEXL_MODELS_GPU_REGISTERS_H
#define DTEXL_MODELS_GPU_REGISTERS_H

enum dtexl_register {
  DTEXL_REG_ID = 0x00,      /* read: DTEXL_GPU_ID */
  DTEXL_REG_VERSION = 0x04, /* read: the DTEXL_JOB_VERSION that it runs */
  DTEXL_REG_STATUS = 0x08,  /* read: DTEXL_STATUS_BUSY while a job runs */
  DTEXL_REG_FAULT = 0x0c,   /* read: the last job's dtexl_fault */
  DTEXL_REG_JOB_LOW = 0x10, /* the address of a dtexl_job */
  DTEXL_REG_JOB_HIGH = 0x14,
  DTEXL_REG_START = 0x18,      /* write 1 to run that job; refused while busy */
  DTEXL_REG_IRQ_STATUS = 0x20, /* read: dtexl_irq bits */
  DTEXL_REG_IRQ_MASK = 0x24,   /* the interrupt line is high while status & mask is not 0 */
  DTEXL_REG_IRQ_CLEAR = 0x28   /* write the status bits to clear */
};

enum { DTEXL_GPU_ID = 0x4c585444 /* "DTXL" */, DTEXL_STATUS_BUSY = 1 };

/* Every job ends with exactly one of these. */
enum dtexl_irq { DTEXL_IRQ_DONE = 1 << 0, DTEXL_IRQ_FAULT = 1 << 1 };

enum dtexl_fault { DTEXL_FAULT_NONE, DTEXL_FAULT_BAD_JOB, DTEXL_FAULT_BUS_ERROR };

#endif

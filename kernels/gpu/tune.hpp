#pragma once
#define DEF(n, v)
#ifndef T_TASKS
#define T_TASKS 1024
#endif
#ifndef T_CELL_RUN
#define T_CELL_RUN 16
#endif
#ifndef T_CU
#define T_CU 4
#endif
constexpr int T_CELL_UNROLL = T_CU;
#ifndef T_W
#define T_W 32
#endif
#ifndef T_H
#define T_H 8
#endif
#ifndef T_BLOCKS
#define T_BLOCKS 2
#endif
#ifndef T_RUN
#define T_RUN 32
#endif
#ifndef T_ROWS
#define T_ROWS 16
#endif
#ifndef T_TRI_THREADS
#define T_TRI_THREADS 256
#endif
#ifndef T_TRI_BLOCKS
#define T_TRI_BLOCKS 2
#endif
#ifndef T_STAGES
#define T_STAGES 2
#endif
#ifndef T_TRI_PF
#define T_TRI_PF 2
#endif
#ifndef T_TRI_WAVES
#define T_TRI_WAVES 1
#endif
#ifndef T_PF
#define T_PF 2
#endif
#ifndef T_PFO
#define T_PFO 0
#endif
#ifndef T_PFL
#define T_PFL 4
#endif
#ifndef T_CB
#define T_CB 1
#endif

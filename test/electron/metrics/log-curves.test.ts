// The lines under a program's name are its output as users have published it, cut short. The others are made up.
import { describe, expect, test } from 'vitest';
import { LogFollower } from '../../../electron/metrics/log-follower.ts';
import { pointsOf, secondsLeftOf } from '../../../shared/model/curves.ts';

function read(text, { pattern, hasEnded = true, points = 1000 } = {}) {
  const follower = new LogFollower(points, pattern);
  follower.take(['0', String(text.length), String(text.length), 'whole'], text, hasEnded);
  const { series, progress } = follower.curves;
  return {
    series: Object.fromEntries(series.map((one) => [one.name, pointsOf(one)])),
    axes: Object.fromEntries(series.map((one) => [one.name, one.axis])),
    progress,
  };
}
const lines = (...all) => `${all.join('\n')}\n`;

test('a part that resumes from a checkpoint replaces the steps that it does again', () => {
  const { series, axes } = read(
    lines(
      'step 1 loss 9\nstep 2 loss 8\nstep 3 loss 7\nstep 4 loss 6',
      'Jobdeck: part 2 of at most 5 starts on node1.',
      'step 3 loss 5\nstep 4 loss 4',
    ),
  );
  expect(axes).toEqual({ loss: 'step' });
  expect(series.loss.flat()).toEqual([1, 9, 2, 8, 3, 5, 4, 4]);
});

describe('common programs', () => {
  test('nanoGPT', () => {
    const { series } = read(
      lines(
        'num decayed parameter tensors: 25, with 10,641,792 parameters',
        'step 0: train loss 4.2874, val loss 4.2823',
        'iter 0: loss 4.2654, time 13500.54ms, mfu -100.00%',
        'iter 10: loss 3.1462, time 13.86ms, mfu 26.88%',
      ),
    );
    expect(series).toMatchObject({
      loss: [
        [0, 4.2654],
        [10, 3.1462],
      ],
      mfu: [
        [0, -100],
        [10, 26.88],
      ],
      time: [
        [0, 13_500.54],
        [10, 13.86],
      ],
      'val loss': [[0, 4.2823]],
      'train loss': [[0, 4.2874]],
    });
  });

  test('Hugging Face’s Trainer, whose bars for evaluation are not the job’s progress', () => {
    const { series, progress } = read(
      [
        '\r 97%|█████████▋| 159/165 [02:37<00:05,  1.05it/s]\r 97%|█████████▋| 160/165 [02:38<00:04,  1.05it/s]',
        "{'loss': 0.3637, 'grad_norm': 1.518846035003662, 'learning_rate': 6.2162162162162164e-06, 'epoch': 2.18}\n",
        '\r 98%|█████████▊| 161/165 [02:38<00:03,  1.05it/s]',
        "{'loss': 0.346, 'grad_norm': 1.5521951913833618, 'learning_rate': 4.864864864864866e-06, 'epoch': 2.37}\n",
        '\r  3%|▎         | 2/77 [00:00<00:03, 24.28it/s]\u001B[A\n\r  6%|▋         | 5/77 [00:00<00:03, 24.28it/s]\u001B[A',
      ].join(''),
    );
    expect(series.loss).toEqual([
      [160, 0.3637],
      [161, 0.346],
    ]);
    expect(series.learning_rate[0][1]).toBe(6.216_216_216_216_216_4e-6);
    expect(progress).toMatchObject({ done: 161, total: 165, secondsLeft: 3 });
  });

  test('Keras', () => {
    const { series, axes, progress } = read(
      lines(
        'Epoch 1/100',
        '18/18 [==============================] - 1s 51ms/step - loss: 0.0802 - val_loss: 0.0219',
        'Epoch 2/100',
        '18/18 [==============================] - 1s 68ms/step - loss: 0.0200 - val_loss: 0.0185',
      ),
    );
    expect(series).toEqual({
      val_loss: [
        [1, 0.0219],
        [2, 0.0185],
      ],
      loss: [
        [1, 0.0802],
        [2, 0.02],
      ],
    });
    expect(axes.loss).toBe('epoch');
    expect(progress).toMatchObject({ unit: 'epoch', done: 2, total: 100 });
    expect(secondsLeftOf(progress, 60)).toBe(2940);
  });

  test('Lightning, whose bar ends with each epoch and so tells no time left', () => {
    const { series, progress } = read(
      [
        '\rEpoch 0:   6%|█▍                         | 86/1563 [00:06<01:44, 14.19it/s, v_num=0, train_loss=1.800, train_acc=0.281]',
        '\rEpoch 0: 100%|█| 1563/1563 [01:57<00:00, 13.25it/s, v_num=0, train_loss=1.590, train_acc=0.688]',
      ].join(''),
      { hasEnded: false },
    );
    expect(series.train_loss).toEqual([
      [86 / 1563, 1.8],
      [1, 1.59],
    ]);
    expect(progress).toBeNull();
  });

  test('PyTorch’s MNIST example, whose test loss is not its training loss', () => {
    const { series } = read(
      lines(
        'Train Epoch: 1 [0/60000 (0%)]\tLoss: 2.315262',
        'Train Epoch: 1 [640/60000 (1%)]\tLoss: 1.837346',
        'Test set: Average loss: 0.0634, Accuracy: 9799/10000 (98%)',
      ),
    );
    expect(series).toEqual({
      Loss: [
        [0, 2.315_262],
        [640 / 60_000, 1.837_346],
      ],
      'test Average loss': [[640 / 60_000, 0.0634]],
      'test Accuracy': [[640 / 60_000, 0.9799]],
    });
  });

  test('torchvision’s reference scripts', () => {
    const { series } = read(
      lines(
        'Epoch: [0]  [ 103/5005]  eta: 4:43:31  lr: 0.1  img/s: 13.62830983555788  loss: 6.8536 (6.9458)  acc1: 0.0000 (0.2103)  time: 2.5401  max mem: 3524',
      ),
    );
    expect(Object.keys(series).toSorted()).toEqual(['acc1', 'img/s', 'loss', 'lr', 'max mem', 'time']);
    expect(series.loss).toEqual([[103 / 5005, 6.8536]]);
  });

  test('Megatron-LM', () => {
    const { series, progress } = read(
      lines(
        '[2025-10-24 09:52:15] iteration      480/     500 | consumed samples:        30720 | elapsed time per iteration (ms): 5533.0 | learning rate: 1.000000E-06 | lm loss: 1.605485E+00 | loss scale: 1.0 | number of nan iterations:   0 |',
        '[2025-10-24 09:52:21] iteration      481/     500 | consumed samples:        30784 | elapsed time per iteration (ms): 5859.3 |',
      ),
    );
    expect(series).toMatchObject({
      'lm loss': [[480, 1.605_485]],
      'learning rate': [[480, 1e-6]],
      'elapsed time per iteration (ms)': [
        [480, 5533],
        [481, 5859.3],
      ],
    });
    // It went on from a checkpoint, so its pace is that of two steps.
    expect(secondsLeftOf(progress, 12)).toBe(114);
  });

  test('JSON lines, as DeiT’s scripts write them', () => {
    const { series } = read(
      lines(
        '{"train_lr": 8.159469122054745e-05, "train_loss": 3.20298746091237, "epoch": 249, "n_parameters": 11590840}',
        '{"train_lr": 7.893269663304691e-05, "train_loss": 3.195464231282306, "test_acc1": 78.83600243652344, "epoch": 250, "n_parameters": 11590840}',
      ),
    );
    expect(series.train_loss).toEqual([
      [249, 3.202_987_460_912_37],
      [250, 3.195_464_231_282_306],
    ]);
    expect(series.test_acc1).toEqual([[250, 78.836_002_436_523_44]]);
  });

  test('YOLO', () => {
    const heading = '      Epoch    GPU_mem   box_loss   cls_loss   dfl_loss  Instances       Size';
    const { series, progress } = read(
      lines(
        heading,
        '       1/20      1.19G      1.018      3.009      1.465          2        640: 100% 4/4 [00:01<00:00,  2.66it/s]',
        '                   all          7         14    0.00667          1      0.307      0.197',
        heading,
        '       2/20      1.16G     0.8308      2.856      1.328          2        640: 100% 4/4 [00:00<00:00,  7.24it/s]',
      ),
    );
    expect(series.box_loss).toEqual([
      [1, 1.018],
      [2, 0.8308],
    ]);
    expect(progress).toMatchObject({ unit: 'epoch', done: 2, total: 20 });
  });

  test('LightGBM', () => {
    expect(read(lines("[200]\ttraining's auc: 0.742884\tvalid_1's auc: 0.73055")).series).toEqual({
      'training auc': [[200, 0.742_884]],
      'valid_1 auc': [[200, 0.730_55]],
    });
  });

  test('LAMMPS', () => {
    const { series } = read(
      lines(
        'Per MPI rank memory allocation (min/avg/max) = 3.222 | 3.222 | 3.222 Mbytes',
        'Step Temp E_pair E_mol TotEng Press ',
        '       0            3   -6.7733681            0   -2.2744931   -3.7033504 ',
        '      50    1.6842865   -4.8082494            0   -2.2824513    5.5666131 ',
        'Loop time of 1.61045 on 1 procs for 250 steps with 4000 atoms',
      ),
    );
    expect(Object.keys(series)[0]).toBe('TotEng');
    expect(series).toMatchObject({
      Temp: [
        [0, 3],
        [50, 1.684_286_5],
      ],
      Press: [
        [0, -3.703_350_4],
        [50, 5.566_613_1],
      ],
    });
  });

  test('OpenFOAM, by the first residual of each field in a time step', () => {
    const { series, axes } = read(
      lines(
        'Time = 921',
        'DILUPBiCGStab:  Solving for Ux, Initial residual = 0.011561, Final residual = 7.91169e-06, No Iterations 2',
        'GAMG:  Solving for p, Initial residual = 0.0141443, Final residual = 1.38408e-06, No Iterations 14',
        'GAMG:  Solving for p, Initial residual = 0.000335491, Final residual = 9.31426e-08, No Iterations 12',
      ),
    );
    expect(series).toMatchObject({
      'Ux Initial residual': [[921, 0.011_561]],
      'p Initial residual': [[921, 0.014_144_3]],
    });
    expect(axes['p Initial residual']).toBe('time');
  });
});

test('key=value goes by its step, or else by how often it was printed', () => {
  expect(read(lines('step=10 loss=0.5', 'step=20 loss=.25')).series).toEqual({
    loss: [
      [10, 0.5],
      [20, 0.25],
    ],
  });
  expect(read(lines('done: loss=0.5', 'done: loss=2.5D-1')).series).toEqual({
    loss: [
      [1, 0.5],
      [2, 0.25],
    ],
  });
});

test('a NaN stays, so that the last good number does not pass for the last', () => {
  expect(read(lines('step 1 loss: 2', 'step 2 loss: nan', 'step 3 loss=-inf')).series.loss).toEqual([
    [1, 2],
    [2, null],
    [3, null],
  ]);
});

test('a step that starts again is not drawn as a zigzag', () => {
  const { axes, progress } = read(lines(...[1, 2, 1, 2].map((step, at) => `step ${step}/2 loss=${at}`)));
  expect(axes.loss).toBe('count');
  expect(progress).toBeNull();
});

test('times, dates, versions, addresses and places in code are no numbers', () => {
  const text = lines(
    'started: 2024-01-15 10:03:21,451',
    'at=2024-01-15T10:03:21 torch=2.1.0 host=10.0.0.1 commit=3fa9c12',
    '/src/train.py:123: UserWarning',
    'Created 4000 atoms in 3.5 seconds',
  );
  expect(read(text).series).toEqual({});
});

test('colours, CRLF and a line that arrives in two parts give the same curve', () => {
  const text = 'step 1 \u001B[32mloss\u001B[0m=0.125\r\nstep 2 loss=0.0625\r\n';
  for (let cut = 1; cut < text.length; cut++) {
    const follower = new LogFollower(10);
    for (const [from, to] of [
      [0, cut],
      [cut, text.length],
    ])
      follower.take([from, to, to - from, 'whole'].map(String), text.slice(from, to), false);
    expect(pointsOf(follower.curves.series[0])).toEqual([
      [1, 0.125],
      [2, 0.0625],
    ]);
  }
});

test('hundreds of settings do not crowd out a curve, and a long curve keeps its ends', () => {
  const settings = Array.from({ length: 500 }, (_, at) => `option_${at}: ${at}`);
  const steps = Array.from({ length: 5000 }, (_, at) => `step ${at} loss=${at}`);
  const { series } = read(lines(...settings, ...steps), { points: 100 });
  expect(Object.keys(series)[0]).toBe('loss');
  expect([series.loss[0], series.loss.at(-1)]).toEqual([
    [0, 0],
    [4999, 4999],
  ]);
  expect(series.loss.length).toBeLessThan(103);
  expect(series.loss.length).toBeGreaterThan(45);
});

test('a pattern finds what nothing else does, and its other characters are plain text', () => {
  const text = lines('cycle  3 (x): gave   E is -1.5 Ha', 'loss=9', 'cycle 4 (x): so E is -1.75 Ha');
  expect(read(text, { pattern: 'cycle {step} (x): * E is {energy}' }).series).toEqual({
    energy: [
      [3, -1.5],
      [4, -1.75],
    ],
  });
});

test('a pattern takes numbers whole, a lone star skips a column, and several patterns work together', () => {
  const text = lines('500 1.00000', 'all 7 14 0.5 1', '1.5 -2e3 3');
  const { series } = read(text, { pattern: 'all * * {P} {R}\n{a} {b} {c}' });
  expect(series).toMatchObject({
    P: [[1, 0.5]],
    R: [[1, 1]],
    c: [
      [1, 0.5],
      [2, 3],
    ],
  });
});

test.for([
  [['Epoch 1 [train] loss: 1.0', 'Epoch 1 [val] loss: 2.0'], { loss: 1, 'val loss': 2 }],
  [
    ['Train Loss: 1.0 Acc: 0.9', 'Val Loss: 2.0 Acc: 0.7'],
    { 'Train Loss': 1, Acc: 0.9, 'Val Loss': 2, 'val Acc': 0.7 },
  ],
  [
    ['Epoch 1: train loss 1.0, acc 0.9 | test loss 2.0, acc 0.7, lr 0.1'],
    { 'train loss': 1, acc: 0.9, 'test loss': 2, 'test acc': 0.7, lr: 0.1 },
  ],
  [["INFO | valid | epoch 001 | valid on 'valid' subset | loss 8.9"], { 'valid loss': 8.9 }],
  [['/data/test step 1 val_loss=2 loss=1'], { val_loss: 2, loss: 1 }],
  [['G loss=1, D loss=2'], { loss: 1, 'loss (2)': 2 }],
  [['|    ep_rew_mean     | 21.5     |'], { ep_rew_mean: 21.5 }],
])('each number of %j goes to a series of its own', ([text, expected]) => {
  const found = Object.entries(read(lines(...text)).series).map(([name, points]) => [
    name,
    points.map(([, y]) => y),
  ]);
  expect(Object.fromEntries(found)).toEqual(
    Object.fromEntries(Object.entries(expected).map(([name, y]) => [name, [y]])),
  );
});

test('a step may have thousands separators', () => {
  const { series, progress } = read(lines('step 1,000/10,000 loss=2', 'step 1,250/10,000 loss=1'));
  expect(series.loss).toEqual([
    [1000, 2],
    [1250, 1],
  ]);
  expect(progress).toMatchObject({ done: 1250, total: 10_000 });
});

test('a bar that has finished is not the progress of what follows it', () => {
  const bar = (done) => `Loading: ${done}/20 [00:01<00:00, 9it/s]`;
  expect(read(lines(bar(1), bar(20), 'iter 1: loss 0.5')).progress).toBeNull();
});

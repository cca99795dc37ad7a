// No GPU is at hand. nvidia-smi is a stand-in that prints a reply which a user has published, with our pid in it.
// AMD's files are a stand-in too, laid out as the kernel's source names them.
import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { parseSamples } from '../../../electron/usage/samples.ts';
import { scratchFolder } from '../../support/folders.ts';

const SAMPLER = join(import.meta.dirname, '..', '..', '..', 'electron', 'usage', 'sampler.sh');
const UUIDS = [
  'GPU-e82ab913-2d6b-1a55-89a8-9ad23a5a09cf',
  'GPU-4eac38f2-1a70-662a-f6f4-9b62d1778ef4',
  'GPU-f7c1496c-b7f5-b1d2-78ea-68826f778059',
  'GPU-cfd9ce0a-b7af-895a-f54c-4f175b610977',
];
const NVIDIA_SMI = `#!/bin/sh
case $2 in --query-gpu=*) cat <<END ;;
index, uuid, utilization.gpu [%], memory.used [MiB]
0, ${UUIDS[0]}, 0 %, 529 MiB
1, ${UUIDS[1]}, 0 %, 5 MiB
2, ${UUIDS[2]}, \${PERCENT:-98 %}, 74709 MiB
3, ${UUIDS[3]}, 0 %, 567 MiB
END
*) cat <<END ;;
gpu_uuid, pid, used_gpu_memory [MiB]
${UUIDS[0]}, 1912379, 518 MiB
${UUIDS[2]}, \${OWNER:-3891903}, 74698 MiB
${UUIDS[3]}, 1912379, 518 MiB
END
esac`;

const AWKS = ['awk', 'original-awk', 'busybox'].flatMap(
  (name) => spawnSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).stdout.trim() || [],
);

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}

describe.for(AWKS)('with %s', (awk) => {
  /** Runs `body` with the sampler's functions, and `at SECONDS` to take a sample. */
  async function sampled(body, { gpus = '', bytes = 65_536, files = {} } = {}) {
    const folder = scratchFolder();
    for (const [name, text] of Object.entries({ 'bin/.keep': '', ...files })) write(join(folder, name), text);
    symlinkSync(awk, join(folder, 'bin', 'awk'));
    const script = `. '${SAMPLER}'; PATH=$PWD/bin:$PATH
      jd_usage_file=usage jd_usage_bytes=${bytes} jd_given_gpus=${gpus} jd_sys=sys jd_restarts=0 jd_job_variable=JOB state='start 0'
      at() { state=$(jd_sample "$1" "$state"); }
      jd_begin_samples
      ${body}`;
    await promisify(execFile)('bash', ['-c', script], { cwd: folder, env: { ...process.env, JOB: folder } });
    const text = readFileSync(join(folder, 'usage'), 'utf8');
    return { ...parseSamples(text, 0), text, size: statSync(join(folder, 'usage')).size };
  }
  const nvidia = { 'bin/nvidia-smi': NVIDIA_SMI };

  test('of a node’s GPUs, it takes those that its processes are on, or that it was given', async () => {
    const gpusWith = async (line, gpus) =>
      (await sampled(`${line}; at 5`, { gpus, files: nvidia })).samples[0].gpus;
    const busy = { uuid: UUIDS[2], percent: 98, memoryMb: 74_698 };
    const idle = { uuid: UUIDS[1], percent: 0, memoryMb: 5 };
    expect(await gpusWith(':', '')).toEqual([]);
    expect(await gpusWith('export OWNER=$$', '')).toEqual([busy]);
    expect(await gpusWith('export OWNER=$$', '1,2')).toEqual([idle, busy]);
    // CUDA may number the GPUs otherwise than nvidia-smi does.
    expect(await gpusWith('export OWNER=$$', '0')).toEqual([busy]);
    expect(await gpusWith(':', 'GPU-4eac38f2')).toEqual([idle]);
  });

  test('it sums up GPU use over time, and knows for how long one has been idle', async () => {
    const { totals, gpuIdleSeconds } = await sampled(
      'export OWNER=$$; at 300; export PERCENT="0 %"; at 600; at 1500',
      { gpus: '2', files: nvidia },
    );
    expect(totals).toMatchObject({ gpuUse: 0.196, peakGpuMemoryMb: 74_698, gpusUsed: 1 });
    expect(gpuIdleSeconds).toBe(1200);
  });

  test('a GPU that does not tell its use, as under MIG, is neither busy nor idle', async () => {
    const { totals, samples, gpuIdleSeconds } = await sampled(
      'export OWNER=$$ PERCENT=[N/A]; at 5; at 2000',
      { files: nvidia },
    );
    expect([totals.gpuUse, samples[1].gpus[0].percent, gpuIdleSeconds]).toEqual([null, null, 0]);
  });

  test('it reads AMD’s GPUs from the kernel', async () => {
    const card = (node, minor, id, percent) => ({
      [`sys/class/kfd/kfd/topology/nodes/${node}/properties`]: `simd_count 440\ndrm_render_minor ${minor}\n`,
      [`sys/class/kfd/kfd/topology/nodes/${node}/gpu_id`]: `${id}\n`,
      [`sys/class/drm/renderD${minor}/device/unique_id`]: `abc${id}\n`,
      [`sys/class/drm/renderD${minor}/device/gpu_busy_percent`]: `${percent}\n`,
      [`sys/class/drm/renderD${minor}/device/mem_info_vram_used`]: '27856896\n',
      [`sys/class/drm/renderD${minor}/device/mem_info_vram_total`]: '21458059264\n',
    });
    const cpu = {
      'sys/class/kfd/kfd/topology/nodes/0/properties': 'drm_render_minor 0\n',
      'sys/class/kfd/kfd/topology/nodes/0/gpu_id': '0\n',
    };
    const files = { ...cpu, ...card(1, 128, 11, 0), ...card(2, 129, 22, 42) };
    const own = 'mkdir -p sys/class/kfd/kfd/proc/$$; echo 10485760 >sys/class/kfd/kfd/proc/$$/vram_22';
    expect(await sampled(`${own}; at 5`, { files })).toMatchObject({
      samples: [{ gpus: [{ uuid: 'GPU-abc22', percent: 42, memoryMb: 10 }] }],
      gpuMemoryMb: 20_464,
    });
    expect((await sampled('at 5', { files, gpus: '0' })).samples[0].gpus).toEqual([
      { uuid: 'GPU-abc11', percent: 0, memoryMb: 26 },
    ]);
  });

  test('memory that forked workers share counts once, and another job’s not at all', async () => {
    const hold = (name) =>
      `perl -e '$a = "x"; $a x= 100 * 2**20; fork; fork; open F, ">${name}.$$"; sleep 1 while -e "run"' >/dev/null 2>&1`;
    const { totals } = await sampled(`: >run; ${hold('ours')} &
      (JOB=$JOB-other; JOB=x$JOB ${hold('other')} &)
      until set -- ours.* other.*; [ $# = 8 ]; do sleep 0.1; done; at 5; rm run`);
    expect(totals.peakMemoryMb).toBeGreaterThanOrEqual(100);
    expect(totals.peakMemoryMb).toBeLessThan(112);
  });

  test('thinning keeps the file small, its span, and the last sample', async () => {
    const { samples, seconds, size } = await sampled(
      `for n in {1..3000}; do
        echo "sample,$((n * 30)),$((n * 60)),5,9,,,,0 ." >>usage
        [ $((n % 50)) != 0 ] || jd_thin_samples
      done`,
    );
    expect(size).toBeLessThan(2560);
    expect(seconds).toBe(90_000);
    expect(samples.every(({ cpuCores }) => cpuCores === 2)).toBe(true);
    const times = samples.map(({ at }) => Date.parse(at) / 1000);
    expect(Math.max(...times.slice(1).map((time, at) => time - times[at]))).toBeLessThan(9000);
  });

  test('a task of a large array writes ever more rarely', async () => {
    const { samples } = await sampled('for seconds in 100 110 120 130 140 170; do at $seconds; done', {
      bytes: 0,
    });
    const first = Date.parse(samples[0].at);
    expect(samples.map(({ at }) => (Date.parse(at) - first) / 1000)).toEqual(expect.arrayContaining([0, 70]));
    expect(samples.length).toBeLessThan(6);
  });
});

test('samples of an earlier attempt, and a line still being written, are left out', () => {
  const text =
    'sampling,0,n1,100 .\nsample,5,5,9,9,,,,0 .\nsampling,1,n2,200 .\nsample,10,5,3,3,,,,0 .\nsample,20,6';
  expect(parseSamples(text, 1).samples).toEqual([
    { at: '1970-01-01T00:03:30.000Z', host: 'n2', cpuCores: 0.5, memoryMb: 3, gpus: [] },
  ]);
  expect(parseSamples(text, 2)).toBeNull();
  expect(parseSamples(`${text}\n0m0,010s 0m0,000s\n1m2,500s 0m1,000s\n`, 1).totals.cpuSeconds).toBe(63.51);
});

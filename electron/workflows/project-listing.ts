// The project of a workflow: the files of its folder, less what is ignored, declared or made by its runs.
import { JobdeckError } from '../../shared/model/failure.ts';
import { posix } from 'node:path';
import { computerDisk } from '../code/computer-disk.ts';
import { listProject } from '../code/listing.ts';
import type { Stat } from '../transfer/remote-stat.ts';
import { type DeclaredFiles, pathAndFolders } from './declared-files.ts';
import { insidePath, MAX_DIGESTED_BYTES, type ProjectFiles } from './project-files.ts';
import type { Links } from './project-links.ts';

export interface ProjectListing {
  files: string[];
  links: Links;
  /** Why it holds only some of the project, if so. */
  obstacle: string | null;
}

export class ProjectLister {
  readonly #project: ProjectFiles;
  readonly #declared: DeclaredFiles;
  readonly #ours: string[];

  /** `ours` are Jobdeck's own folders and the working folder, where they lie inside the project. */
  constructor(project: ProjectFiles, declared: DeclaredFiles, ours: string[]) {
    this.#project = project;
    this.#declared = declared;
    this.#ours = ours;
  }

  whole(): Promise<ProjectListing> {
    return this.#list(() => false);
  }

  /** Of a project that cannot be listed whole: those of these files that are small, and not ignored. */
  async among(paths: Set<string>): Promise<string[]> {
    const wanted = new Set([...paths].flatMap(pathAndFolders));
    const { files } = await this.#list(
      ({ path, kind, bytes }) => !wanted.has(path) || (kind === 'file' && bytes > MAX_DIGESTED_BYTES),
    );
    return files;
  }

  #isLeftOut({ path, kind }: Stat): boolean {
    const declared = this.#declared;
    const isLog = kind !== 'folder' && path.startsWith('logs/') && !this.#project.isScript(path);
    return isLog || declared.isResult(path) || declared.isInput(path) || declared.isUnderUpload(path);
  }

  async #list(isUnwanted: (entry: Stat) => boolean): Promise<ProjectListing> {
    const project = this.#project;
    try {
      const { files, symlinks } = await listProject(
        computerDisk(project.folder),
        this.#ours,
        (entry) => isUnwanted(entry) || this.#isLeftOut(entry),
      );
      const { inside = [], outside = [] } = Object.groupBy(symlinks, ({ path, target }) =>
        !posix.isAbsolute(target) && insidePath(posix.join(posix.dirname(path), target))
          ? 'inside'
          : 'outside',
      );
      // What such a link leads to is not on the cluster, so a small file travels in its place.
      const borrowed = outside.filter(({ path }) => project.isSmallFile(path));
      return {
        files: [...files, ...borrowed].map(({ path }) => path).filter((path) => project.mayRead(path)),
        links: new Map(inside.map(({ path, target }) => [path, target])),
        obstacle: null,
      };
    } catch (error) {
      // Workflows ran in such folders before they had projects, and must go on running.
      if (error instanceof JobdeckError) return { files: [], links: new Map(), obstacle: error.message };
      throw error;
    }
  }
}

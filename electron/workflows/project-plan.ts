// Brings together what a plan needs to know of its project, here and in the working folders.
import { basename } from 'node:path';
import { DeclaredFiles } from './declared-files.ts';
import { Delivery } from './delivery.ts';
import { type Place, type Plan, placeOf, type Workflow } from './model.ts';
import { othersNotices, resultsOfOthers } from './other-workflows.ts';
import { type History, ProjectChanges } from './project-changes.ts';
import type { ProjectFiles } from './project-files.ts';
import { ProjectLister } from './project-listing.ts';
import { type ProjectState, projectState } from './project-state.ts';
import { runTimes } from './run-times.ts';
import { formerSentList, parseSentList, SENT_LIST, type SentFile } from './sent-files.ts';
import type { TaskRecords } from './task-records.ts';
import { parseVersion, versionsFolder } from './versions.ts';
import type { WorkingFolder } from './working-folder.ts';

interface Question extends Pick<Plan, 'cluster' | 'computer' | 'isInPlace'> {
  workflow: Workflow;
  path: string;
  project: ProjectFiles;
  /** Folders inside the project that are no part of it. */
  ours: string[];
  /** For each place where steps run. */
  records: Map<Place, TaskRecords>;
  folderAt: (place: Place) => WorkingFolder;
  formerUploads: () => Promise<string[]>;
  runEnds: Map<number, number>;
}

export interface ProjectPlan {
  declared: DeclaredFiles;
  state: ProjectState;
  changes: ProjectChanges;
  histories: Map<Place, History>;
  /** Null where nothing runs outside the workflow's own folder. */
  delivery: Delivery | null;
}

export async function planProject(question: Question): Promise<ProjectPlan> {
  const { workflow, project, cluster, isInPlace, folderAt } = question;
  const file = basename(question.path);
  const understood = [file, ...project.readPaths];
  const histories = new Map<Place, History>();
  for (const [place, records] of question.records) {
    const texts = await folderAt(place).textsAt(`${versionsFolder(workflow)}/*`);
    const versions = [...texts].flatMap(([id, text]) => {
      const version = parseVersion(text);
      return version ? [[id, version] as const] : [];
    });
    histories.set(place, { records, versions: new Map(versions), isHere: isInPlace || place !== cluster });
  }
  const sentTo = async (folder: WorkingFolder): Promise<Map<string, SentFile>> => {
    const [text] = (await folder.textsAt(SENT_LIST)).values();
    return text === undefined
      ? formerSentList(await question.formerUploads(), project, workflow.name)
      : parseSentList(text);
  };
  const folder = folderAt(cluster);
  const sent = isInPlace || !histories.has(cluster) ? null : await sentTo(folder);
  const ofOthers = sent ? await resultsOfOthers(workflow, project, folder, sent) : [];
  const declared = new DeclaredFiles(workflow, [...question.records.values()], ofOthers);
  const delivery = sent && new Delivery(workflow.name, project, declared, folder, sent);
  const around = {
    workflow,
    file,
    project,
    declared,
    delivery,
    lister: new ProjectLister(project, declared, question.ours),
    earlier: [...histories.values()].flatMap(({ versions }) => [...versions.values()]),
    times: [...histories.values()].flatMap(({ records, isHere }) =>
      isHere ? runTimes(workflow, records, project, question.runEnds) : [],
    ),
  };
  const state = await projectState(around);
  state.notices.push(...othersNotices(workflow, ofOthers));
  const changes = new ProjectChanges(
    around,
    state,
    (step) => histories.get(placeOf(question, step))!,
    understood,
  );
  return { declared, state, changes, histories, delivery };
}

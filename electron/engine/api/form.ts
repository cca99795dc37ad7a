import { dirname } from 'node:path';
import { clusterLabel } from '../../../shared/model/cluster.ts';
import type { Handlers } from '../../../shared/api/contract.ts';
import { JobdeckError, problem } from '../../../shared/model/failure.ts';
import type { DraftSummary, formContract } from '../../../shared/api/form.ts';
import { MAX_SCRIPT_BYTES } from '../../../shared/model/request.ts';
import { failureAsProblem, inOrder } from '../../../shared/model/script-check.ts';
import { decodeScript, refuseLargeScript } from '../../../shared/model/script-text.ts';
import { MAX_SHEET_BYTES, refuseLargeSheet } from '../../../shared/model/sweep.ts';
import {
  findTemplate,
  type ListedTemplate,
  portable,
  refuseLargeTemplate,
  requireTemplate,
  templateFileText,
} from '../../../shared/model/template.ts';
import { refuseSharedNames } from '../../../shared/model/variables.ts';
import { hasEnded, lastSubmission, publicId } from '../../jobs/summary.ts';
import { chosenTasks } from '../../jobs/task-list.ts';
import { schedulers } from '../../schedulers/registry.ts';
import type { FormStore } from '../../store/form-store.ts';
import { checkOnCluster } from '../../submission/check-on-cluster.ts';
import { checkScript } from '../../scripts/checks/check-script.ts';
import { readFields } from '../../scripts/checks/fields.ts';
import { readingsOf } from '../../scripts/checks/readings.ts';
import { copyOutsideJob, copyOwnJob } from '../../submission/job-copy.ts';
import { ownPart, type Prepared, prepareFirst } from '../../submission/prepare.ts';
import { outsideWarnings } from '../../submission/in-snapshot.ts';
import { projectFolder, settleProjectFolder } from '../../submission/project-folder.ts';
import { SHIPPED_TEMPLATES } from '../../templates/shipped.ts';
import { normalise } from '../../scripts/normalise.ts';
import { computerPath } from '../../transfer/listing.ts';
import { readUserFile } from '../../store/user-files.ts';
import { digestOf } from '../../workflows/model.ts';
import type { CallContext } from './context.ts';

export function formCalls(
  { clusters, repository, ask }: CallContext,
  store: FormStore,
): Pick<Handlers, keyof typeof formContract> {
  function listTemplates(): ListedTemplate[] {
    const own = store.templates().map((template) => ({ ...template, isShipped: false, isInGallery: true }));
    return [...own, ...SHIPPED_TEMPLATES.filter(({ name }) => !findTemplate(own, name))];
  }

  // A refusal may come long after `submit` has returned, so a draft's fate follows from its stored job.
  function listDrafts(): DraftSummary[] {
    return store.drafts().flatMap(({ key, ...draft }): DraftSummary[] => {
      const job = key === null ? null : repository.withKey(key);
      if (!job) return [{ ...draft, job: null }];
      if (job.submissions.some(({ phase }) => phase === 'accepted')) {
        store.deleteDraft(draft.id);
        return [];
      }
      const { refusal } = lastSubmission(job);
      return [{ ...draft, job: { id: publicId(job), isOnItsWay: !hasEnded(job), refusal } }];
    });
  }

  return {
    async readComputerScript({ path }) {
      const file = computerPath(path);
      const bytes = await readUserFile(file, MAX_SCRIPT_BYTES, 'script');
      return { script: decodeScript(bytes, file), folder: dirname(file) };
    },

    async readComputerSheet({ path }) {
      const file = computerPath(path);
      const bytes = await readUserFile(file, MAX_SHEET_BYTES, 'CSV, TSV or xlsx');
      refuseLargeSheet(bytes.length);
      const base64 = bytes.toString('base64');
      return { base64, path: file, digest: digestOf(base64) };
    },

    readFields({ cluster, script, ...given }) {
      refuseLargeScript(Buffer.byteLength(script));
      const { scheduler } = clusters.get(cluster);
      const { text } = normalise(script);
      return readFields(text, readingsOf(text, schedulers, scheduler)[0], scheduler, given);
    },

    readDestination({ cluster, text }) {
      for (const scheduler of [clusters.get(cluster).scheduler, ...schedulers]) {
        const resources = scheduler.readDestination?.(text);
        if (resources) return { family: scheduler.info.family, resources };
      }
      throw problem(
        'invalid',
        `“${text}” is not a destination that Jobdeck can read.`,
        'Give a queue’s name, or an address such as pbs://server/queue/-l walltime=01:00:00.',
        'queue',
      );
    },

    async checkRequest({ cluster, key, request, askCluster }) {
      const session = clusters.get(cluster);
      if (askCluster) await session.signIn(ask);
      const choices = askCluster ? await session.choicesIfAvailable() : session.knownChoices;
      const { scheduler, record } = session;
      const problems = checkScript(request, schedulers, {
        label: clusterLabel(record.name),
        scheduler,
        choices,
      });
      if (!record.host || problems.some(({ field }) => field === 'script')) return { problems, trial: null };
      if (session.link.state === 'connected') await settleProjectFolder(session, request, 'look');
      let prepared: Prepared;
      try {
        request.after.forEach((id) => repository.require(id));
        refuseSharedNames(request.environment, { columns: request.sweep?.columns });
        prepared = prepareFirst(session, ownPart(session, key, request));
      } catch (error) {
        if (!(error instanceof JobdeckError)) throw error;
        return { problems: [failureAsProblem(error.failure, 'request'), ...problems], trial: null };
      }
      const { workdir, plan } = prepared;
      const folders = {
        workdir,
        ...(request.code && { projectFolder: projectFolder(session, request).path }),
      };
      for (const message of plan.warnings ?? [])
        problems.push({ line: null, severity: 'warning', message, topic: 'scheduler' });
      for (const message of outsideWarnings(session, request))
        problems.push({ line: null, severity: 'warning', message, topic: 'request' });
      if (!askCluster) return { problems: inOrder(problems), trial: null, ...folders };
      const asked = await checkOnCluster(session, prepared, request.script);
      return { problems: inOrder([...problems, ...asked.problems]), trial: asked.trial, ...folders };
    },

    async copyJob({ id, failedOnly, tasks }) {
      const job = repository.require(id);
      if (job.own) return copyOwnJob(clusters.get(job.cluster), job, job.own.request);
      const session = clusters.get(job.cluster);
      await session.signIn(ask);
      return copyOutsideJob(session, job, {
        failedOnly,
        tasks: tasks === undefined ? undefined : chosenTasks(job, tasks),
      });
    },

    listDrafts,
    readDraft({ id }) {
      const content = store.draft(id);
      if (content) return content;
      throw problem('not-found', 'That draft has been submitted or deleted.', 'Choose another.');
    },
    saveDraft: (draft) => ({ hasAttachment: store.saveDraft(draft) }),
    deleteDraft({ id }) {
      store.deleteDraft(id);
      return null;
    },

    listTemplates,
    saveTemplate({ template, replace }) {
      refuseLargeTemplate(Buffer.byteLength(templateFileText(template)));
      // The user's own kind of session takes the place of the one that comes with Jobdeck.
      const taken = listTemplates().filter(({ isShipped, request }) => !(isShipped && request.session));
      const same = findTemplate(taken, template.name);
      if (same && (same.isShipped || !replace))
        throw problem(
          'invalid',
          `There is already a template “${same.name}”.`,
          same.isShipped ? 'Choose another name.' : 'Choose another name, or replace it.',
          'name',
        );
      store.saveTemplate({
        ...template,
        name: same?.name ?? template.name,
        request: portable(template.request),
      });
      return null;
    },
    deleteTemplate({ name }) {
      const template = requireTemplate(listTemplates(), name);
      if (template.isShipped)
        throw problem(
          'invalid',
          `“${template.name}” comes with Jobdeck.`,
          'Only your own templates can be removed.',
        );
      store.deleteTemplate(template.name);
      return null;
    },
  };
}

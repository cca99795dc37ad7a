import './viewer.css';
import { useQuery } from '@tanstack/react-query';
import { ImageOff } from 'lucide-react';
import { lazy, type ReactElement, Suspense, useId, useState } from 'react';
import { lastName } from '../../shared/model/files.ts';
import { failureOf } from '../engine/queries.ts';
import { Placeholder } from '../ui/placeholder.tsx';
import { type FilePlace, pictureTypeOf } from './file-kinds.ts';
import { readWhole } from './whole-file.ts';

const PdfPages = lazy(async () => ({ default: (await import('./pdf-pages.tsx')).PdfPages }));

/** A picture or a PDF. A small one fills a tile, and of a PDF shows the first page. */
export function Drawing({ cluster, path, isSmall = false }: FilePlace & { isSmall?: boolean }): ReactElement {
  const query = useQuery({
    queryKey: ['wholeFile', cluster, path, useId()],
    queryFn: ({ signal }) => readWhole({ cluster, path }, signal),
  });
  const [fault, setFault] = useState<string | null>(null);
  const [isFullSize, setFullSize] = useState(false);
  const failure = failureOf(query);
  const trouble = failure ? `${failure.message} ${failure.nextStep}` : fault;
  const type = pictureTypeOf(path);

  const content = (): ReactElement => {
    if (trouble) return <Placeholder Icon={ImageOff} text={isSmall ? 'It cannot be shown.' : trouble} />;
    if (query.data === undefined) return <Placeholder />;
    if (!type)
      return (
        <Suspense fallback={<Placeholder />}>
          <PdfPages base64={query.data} isSmall={isSmall} onFault={setFault} />
        </Suspense>
      );
    // In an <img>, an SVG runs no script and loads nothing.
    const picture = (
      <img
        src={`data:${type};base64,${query.data}`}
        alt={isSmall ? '' : lastName(path)}
        onError={() => setFault('It is not a picture of the kind that its name says, or it is incomplete.')}
      />
    );
    return isSmall ? (
      picture
    ) : (
      <button
        type="button"
        className="plain-button picture"
        title="Switch between fitted and full size"
        aria-pressed={isFullSize}
        onClick={() => setFullSize(!isFullSize)}
      >
        {picture}
      </button>
    );
  };
  return isSmall ? (
    <span className="drawing-tile">{content()}</span>
  ) : (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
    <div className="scrolls drawing" tabIndex={0}>
      {content()}
    </div>
  );
}
